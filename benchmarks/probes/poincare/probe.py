"""Two steps of Riemannian SGD on Poincare embeddings."""

import model
import rsgd
import torch
from probing import fill, show

embedding = fill(model.SNEmbedding(6, 3, dist=model.PoincareDistance))
optimizer = rsgd.RiemannianSGD(
    embedding.parameters(), rgrad=rsgd.poincare_grad, retraction=rsgd.euclidean_retraction, lr=0.1
)
for _ in range(2):
    optimizer.zero_grad()
    scores = embedding(torch.tensor([[0, 1, 2, 3], [4, 5, 1, 2]]))
    loss = embedding.loss(scores, torch.tensor([0, 0]))
    loss.backward()
    optimizer.step()
    show("loss", loss)
show("embedding", embedding.lt.weight)
