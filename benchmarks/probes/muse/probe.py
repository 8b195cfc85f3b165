"""Adversarial steps on the most frequent word, then dictionary induction and Procrustes."""

from types import SimpleNamespace

import torch
from probing import DEVICE, fill, numbers, show
from src.models import Discriminator
from src.trainer import Trainer

params = SimpleNamespace(emb_dim=4, dis_layers=1, dis_hid_dim=6, dis_dropout=0, dis_input_dropout=0)
vars(params).update(src_dico=range(12), tgt_dico=range(12), cuda=DEVICE == "cuda", batch_size=2)
vars(params).update(map_optimizer="sgd,lr=0.1", dis_optimizer="sgd,lr=0.1", dis_most_frequent=1)
vars(params).update(dis_smooth=0.1, dis_clip_weights=0, dis_lambda=1, map_beta=0.01)
vars(params).update(dico_method="csls_knn_3", dico_build="S2T", dico_max_rank=10)
vars(params).update(dico_max_size=0, dico_min_size=0, dico_threshold=0)
source, target = (
    torch.nn.Embedding.from_pretrained(numbers(name, 12, 4)).to(DEVICE) for name in ("en", "es")
)
mapping = fill(torch.nn.Linear(4, 4, bias=False), 1.0).to(DEVICE)
trainer = Trainer(source, target, mapping, fill(Discriminator(params), 1.0).to(DEVICE), params)
stats = {"DIS_COSTS": []}
for _ in range(3):
    trainer.dis_step(stats)
    trainer.mapping_step(stats)
print(*(f"{cost:.5f}" for cost in stats["DIS_COSTS"]))
show("adversarial", mapping.weight)
trainer.build_dictionary()
print(trainer.dico.tolist())
trainer.procrustes()
show("refined", mapping.weight)
