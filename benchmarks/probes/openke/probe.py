"""Holographic embeddings score triples against corrupted heads under a margin loss."""

import torch
from probing import fill, show, stub

stub("sklearn", "sklearn.metrics")
from openke.module.loss import MarginLoss  # noqa: E402
from openke.module.model.HolE import HolE  # noqa: E402
from openke.module.strategy import NegativeSampling  # noqa: E402

model = HolE(6, 3, dim=5)
fill(model.ent_embeddings, scale=1.0)
fill(model.rel_embeddings, scale=0.8)
triples = {
    "batch_h": torch.tensor([0, 3, 5, 2]),
    "batch_t": torch.tensor([1, 4, 1, 4]),
    "batch_r": torch.tensor([2, 0, 2, 0]),
    "mode": "normal",
}
loss = NegativeSampling(model, MarginLoss(margin=4.0), batch_size=2)(triples)
loss.backward()
show("scores", model(triples))
show("loss", loss)
show("grad entities", model.ent_embeddings.weight.grad)
show("grad relations", model.rel_embeddings.weight.grad)
