"""An update and a prediction by the contextualised GCN's trainer, on two dependency trees."""

import torch
from model.trainer import GCNTrainer
from probing import fill, show

options = {
    "cuda": torch.cuda.is_available(),
    "vocab_size": 12,
    "topn": 12,
    "emb_dim": 4,
    "pos_dim": 2,
    "ner_dim": 2,
    "hidden_dim": 6,
    "num_layers": 2,
    "mlp_layers": 1,
    "num_class": 3,
    "rnn": True,
    "rnn_hidden": 3,
    "rnn_layers": 1,
    "rnn_dropout": 0.0,
    "input_dropout": 0.0,
    "gcn_dropout": 0.0,
    "prune_k": 1,
    "pooling": "max",
    "pooling_l2": 0.003,
    "optim": "sgd",
    "lr": 0.3,
    "max_grad_norm": 5.0,
}
trainer = GCNTrainer(options)
fill(trainer.model, scale=0.9)
words = torch.tensor([[4, 9, 2, 7, 11], [5, 3, 8, 0, 0]])
heads = torch.tensor([[2, 0, 4, 2, 4], [2, 0, 2, 0, 0]])
subjects = torch.tensor([[0, 1, 2, 3, 4], [0, 1, 2, 9, 9]])
objects = torch.tensor([[-3, -2, -1, 0, 1], [-2, -1, 0, 9, 9]])
kinds, labels = torch.tensor([[2], [3]]), torch.tensor([2, 0])
batch = (
    words,
    words == 0,
    words,
    words,
    words,
    heads,
    subjects,
    objects,
    kinds,
    kinds,
    labels,
    [1, 0],
)

print(f"loss {trainer.update(batch):.5g}")
show("grad convolution", trainer.model.gcn_model.gcn.W[0].weight.grad)
predictions, probabilities, _ = trainer.predict(batch)
print("predictions", predictions)
show("probabilities", torch.tensor(probabilities))
