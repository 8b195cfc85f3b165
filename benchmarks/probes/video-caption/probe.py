"""S2VT with teacher forcing, then greedy captions with the self-critical loss."""

import torch
from misc.utils import LanguageModelCriterion, RewardCriterion
from models import S2VTModel
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(S2VTModel(7, 5, 6, 4, dim_vid=3, rnn_dropout_p=0.0), scale=1.0).to(device)
frames = numbers("frames", 2, 4, 3).to(device)
labels = torch.tensor([[1, 4, 2, 6, 0], [1, 5, 3, 0, 0]]).to(device)
scores, _ = model(frames, labels, "train")
loss = LanguageModelCriterion()(scores, labels[:, 1:], (labels[:, :-1] > 0).float())
scores, words = model(frames, mode="inference")
chosen = scores.gather(2, words.unsqueeze(2)).squeeze(2)
reward_loss = RewardCriterion()(chosen, words, numbers("reward", 2, 4).to(device))
(loss + reward_loss).backward()
print("captions", words.tolist())
show("loss", loss)
show("reward loss", reward_loss)
show("grad", model.rnn1.weight_ih_l0.grad)
