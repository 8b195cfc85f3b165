"""The CRF layer with the Viterbi loss and decoder on a padded batch."""

import torch
from inference import ViterbiDecoder
from models import CRF, ViterbiLoss
from probing import fill, numbers, show

tags = {"<pad>": 0, "noun": 1, "verb": 2, "<start>": 3, "<end>": 4}
crf = fill(CRF(6, 5), scale=1.0)
scores = crf(numbers("features", 2, 4, 6))
transitions, lengths = torch.tensor([[16, 7, 11, 9], [17, 11, 9, 0]]), torch.tensor([4, 3])
loss = ViterbiLoss(tags)(scores, transitions, lengths)
loss.backward()
show("loss", loss)
show("grad", crf.transition.grad)
print("tags", ViterbiDecoder(tags).decode(scores.detach(), lengths).tolist())
