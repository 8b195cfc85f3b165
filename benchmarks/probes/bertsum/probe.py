"""Score the sentences of two padded documents, with an embedding table in place of BERT."""

import sys
from argparse import Namespace

from probing import fill, show, stub
from torch import nn
from torch.nn import functional

sys.path.insert(0, "src")
stub("pytorch_pretrained_bert")


class Bert(nn.Embedding):
    config = Namespace(hidden_size=8)

    def forward(self, words, segments, attention_mask):
        states = super().forward(words + segments) * attention_mask.unsqueeze(2).float()
        return [states + states.mean(1, keepdim=True)], None


sys.modules["pytorch_pretrained_bert"].BertModel = lambda config: Bert(12, 8)
from models.data_loader import Batch  # noqa: E402
from models.model_builder import Summarizer  # noqa: E402

options = Namespace(
    temp_dir="",
    encoder="transformer",
    ff_size=6,
    heads=2,
    dropout=0.0,
    inter_layers=2,
    param_init=0.0,
    param_init_glorot=False,
)
model = fill(Summarizer(options, "cpu"), scale=0.8)
batch = Batch(
    [
        ([1, 5, 2, 7, 3, 9], [1, 0, 1], [0, 0, 1, 1, 0, 0], [0, 2, 4]),
        ([4, 8, 6, 10], [0, 1], [0, 0, 1, 1], [0, 2]),
    ],
    "cpu",
)
scores, mask = model(batch.src, batch.segs, batch.clss, batch.mask, batch.mask_cls)
loss = (
    functional.binary_cross_entropy(scores, batch.labels.float(), reduction="none") * mask.float()
).sum()
loss.backward()
show("scores", scores)
show("loss", loss)
show("grad words", model.bert.model.weight.grad)
