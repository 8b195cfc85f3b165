"""A training step and a prediction with the tagger in run_ner.py, on a one-layer encoder."""

import sys

import torch
from probing import fill, show, stub
from torch import nn


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(12, 6)
        self.mix = nn.Linear(6, 6)

    def forward(self, ids, segments=None, mask=None, head_mask=None):
        return (torch.tanh(self.mix(self.words(ids))) * mask.unsqueeze(2).float(),)


class TokenClassifier(nn.Module):
    """The attributes that a subclass of the library's token classifier inherits."""

    def __init__(self, num_labels):
        super().__init__()
        self.num_labels = num_labels
        self.bert = Encoder()
        self.dropout = nn.Dropout(0.0)
        self.classifier = nn.Linear(6, num_labels)


stub("pytorch_transformers", "seqeval", "seqeval.metrics", "tqdm")
sys.modules["pytorch_transformers"].BertForTokenClassification = TokenClassifier
from run_ner import Ner  # noqa: E402

if "--no_cuda" in sys.argv:
    device = "cpu"
elif torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"

ids, mask, starts_word, labels, label_mask = (
    torch.tensor(rows).to(device)
    for rows in (
        [[1, 4, 9, 7, 2], [1, 11, 5, 2, 0]],
        [[1, 1, 1, 1, 1], [1, 1, 1, 1, 0]],
        [[1, 1, 0, 1, 1], [1, 1, 0, 1, 1]],
        [[3, 1, 2, 4, 0], [3, 2, 4, 0, 0]],
        [[1, 1, 1, 1, 0], [1, 1, 1, 0, 0]],
    )
)
segments = torch.zeros_like(ids)
model = fill(Ner(5), scale=1.0).to(device)

loss = model(ids, segments, mask, labels, starts_word, label_mask)
loss.backward()
show("loss", loss)
for name, parameter in model.named_parameters():
    show("grad " + name, parameter.grad)

with torch.no_grad():
    logits = model.eval()(
        ids, segments, mask, valid_ids=starts_word, attention_mask_label=label_mask
    )
show("logits", logits)
print("tags", logits.argmax(2).tolist())
