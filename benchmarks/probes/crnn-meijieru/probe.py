"""Load words and images into reused buffers as train.py does, take the CTC loss, and decode."""

import torch
import utils
from models.crnn import CRNN
from probing import fill, numbers, show, step

model = fill(CRNN(32, 1, 6, 8), 0.05).eval()
converter = utils.strLabelConverter("abcde")
image, text, length = torch.zeros(1, 3, 32, 32), torch.zeros(10).int(), torch.zeros(1).int()
encoded, sizes = converter.encode(["Bad", "ce"])
utils.loadData(image, numbers("images", 2, 1, 32, 40))
utils.loadData(text, encoded)
utils.loadData(length, sizes)
print(list(image.shape), text.tolist(), length.tolist())
scores = model(image)
frames = torch.IntTensor([len(scores)] * 2)
loss = torch.nn.functional.ctc_loss(scores.log_softmax(2), text.long(), frames, length)
show("scores", scores)
step("loss", loss, model.rnn[1].embedding.weight)
print(converter.decode(text, length))
