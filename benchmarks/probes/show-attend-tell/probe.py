"""An epoch of the tutorial's train(), then its beam search, on a stand-in image encoder."""

import contextlib
import io
import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "matplotlib", "matplotlib.pyplot", "matplotlib.cm",
     "skimage", "skimage.transform", "scipy.misc", "PIL", "h5py", "tqdm", "nltk", "nltk.translate",
     "nltk.translate.bleu_score")  # fmt: skip
sys.modules["scipy.misc"].imread = lambda path: numbers(path, 4, 4, 3).numpy() * 255
sys.modules["scipy.misc"].imresize = lambda image, size: image
import caption  # noqa: E402
import train  # noqa: E402
from models import DecoderWithAttention  # noqa: E402


class Encoder(nn.Conv2d):
    def forward(self, images):
        return super().forward(images).permute(0, 2, 3, 1).contiguous()


caption.transforms.Compose = lambda steps: lambda image: image
words = {
    word: index for index, word in enumerate(["<pad>", "a", "b", "c", "d", "<start>", "<end>"])
}
encoder = fill(Encoder(3, 6, 3), scale=1.0).to(train.device)
decoder = fill(DecoderWithAttention(4, 5, 6, 7, encoder_dim=6, dropout=0.0)).to(train.device)
images = torch.stack([numbers(name, 4, 4, 3).permute(2, 0, 1) for name in ("cat", "dog")])
batch = images, torch.tensor([[5, 1, 3, 6, 0], [5, 2, 4, 1, 6]]), torch.tensor([[4], [5]])
optimizer = torch.optim.SGD(decoder.parameters(), lr=0.5, momentum=0.8)

with contextlib.redirect_stdout(io.StringIO()):  # The log holds timings.
    train.train([batch] * 25, encoder, decoder, nn.CrossEntropyLoss(), None, optimizer, 0)
show("output layer", decoder.fc.weight)

for picture in "cat", "dog":
    sentence, attention = caption.caption_image_beam_search(encoder, decoder, picture, words, 3)
    print(picture, sentence)
    show("attention", torch.tensor(attention))
