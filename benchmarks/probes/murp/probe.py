"""Two steps of Riemannian SGD on triples in the Poincare ball."""

from argparse import Namespace

from model import MuRP
from probing import fill, integers, show
from rsgd import RiemannianSGD

model = fill(MuRP(Namespace(entities=range(6), relations=range(3)), 4))
optimizer = RiemannianSGD(model.parameters(), 0.5, [name for name, _ in model.named_parameters()])
triples = integers("heads", 6, 4, 3), integers("relations", 3, 4, 3), integers("tails", 6, 4, 3)
for name in "first", "second":
    for weight in model.parameters():
        weight.grad = None
    loss = model.loss(model(*triples), integers("true", 2, 4, 3).double())
    loss.backward()
    optimizer.step()
    show(name, loss)
show("entities", model.Eh.weight)
