"""Two steps of link prediction on a made-up knowledge graph."""

from argparse import Namespace

from model import TuckER
from probing import DEVICE, fill, integers, step

graph = Namespace(entities=range(7), relations=range(3))
model = TuckER(graph, 4, 3, input_dropout=0, hidden_dropout1=0, hidden_dropout2=0)
fill(model, 0.8).to(DEVICE)
heads, relations = integers("heads", 7, 5), integers("relations", 3, 5)
for name in "first", "second":
    loss = model.loss(model(heads, relations), integers("tails", 2, 5, 7).float())
    step(name, loss, model.W)
    model.W.data -= model.W.grad
