"""Two updates and a prediction of the position-aware relation classifier."""

import torch
from model.rnn import RelationModel
from probing import fill, show

options = {"cuda": torch.cuda.is_available(), "optim": "sgd", "lr": 0.5, "max_grad_norm": 5.0}
options.update(dropout=0.0, vocab_size=9, emb_dim=4, pos_dim=2, ner_dim=2, hidden_dim=5)
options.update(num_layers=1, num_class=3, attn=True, pe_dim=2, attn_dim=4)
trainer = RelationModel(options)
fill(trainer.model, scale=0.8)
words, places = torch.tensor([[3, 7, 4, 8], [6, 5, 0, 0]]), torch.tensor([[-1, 0, 1, 2]] * 2)
batch = words, words.eq(0), words, words, words, places, places - 1, torch.tensor([2, 0]), [1, 0]
for _ in range(2):
    print(f"loss {trainer.update(batch):.5g}")
labels, probabilities, _ = trainer.predict(batch)
print("labels", labels)
show("probabilities", torch.tensor(probabilities))
