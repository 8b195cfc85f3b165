"""Two few-shot relation classifiers on one episode, with a linear sentence encoder."""

from probing import DEVICE, fill, integers, numbers, show, step, stub
from torch import nn

stub("sklearn", "sklearn.metrics", "transformers")
from models.gnn import GNN  # noqa: E402
from models.snail import SNAIL  # noqa: E402

support, queries = numbers("support", 4, 3).to(DEVICE), numbers("queries", 4, 3).to(DEVICE)
for model in GNN(nn.Linear(3, 5), 2, hidden_size=5), SNAIL(nn.Linear(3, 5), 2, 2, hidden_size=5):
    logits, _ = fill(model, 0.1).to(DEVICE).eval()(support, queries, 2, 2, 4)
    show("logits", logits)
    step("loss", model.loss(logits, integers("labels", 2, 4)), next(model.parameters()))
