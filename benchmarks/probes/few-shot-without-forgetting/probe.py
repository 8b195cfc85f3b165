"""The few-shot algorithm trains its attention-based weight generator on three episodes."""

import tempfile
from types import SimpleNamespace

import torch
from probing import fill, numbers, show, stub

stub("tqdm", "PIL", "torchnet", "h5py")
from algorithms import FewShot  # noqa: E402

sgd = {"optim_type": "sgd", "lr": 0.01, "momentum": 0.9, "weight_decay": 5e-4}
features = {"in_planes": 3, "out_planes": [4, 4], "num_stages": 2, "userelu": False}
head = {
    "classifier_type": "cosine",
    "weight_generator_type": "attention_based",
    "nKall": 5,
    "nFeat": 16,
}
head_file = "architectures/ClassifierWithFewShotGenerationModule.py"
networks = {
    "feat_model": {"def_file": "architectures/ConvNet.py", "opt": features},
    "classifier": {"def_file": head_file, "opt": head, "optim_params": sgd},
}
with tempfile.TemporaryDirectory() as folder:
    criteria = {"loss": {"ctype": "CrossEntropyLoss"}}
    algorithm = FewShot({"exp_dir": folder, "networks": networks, "criterions": criteria})
    for network in algorithm.networks.values():
        fill(network, 1.0)
    algorithm.load_to_gpu()
    algorithm.init_all_optimizers()
    algorithm.dloader = SimpleNamespace(nKbase=3, nKnovel=2)
    support = numbers("support", 2, 2, 3, 8, 8), torch.tensor([[3, 4], [4, 3]])
    queries = numbers("queries", 2, 4, 3, 8, 8), torch.tensor([[0, 3, 2, 4], [4, 1, 3, 0]])
    classes = torch.tensor([[0, 1, 2, 3, 4], [4, 2, 0, 1, 3]]), torch.tensor([3, 3])
    for _ in range(3):
        record = algorithm.train_step([*support, *queries, *classes])
        print(*(f"{name} {float(record[name]):.4f}" for name in sorted(record)))
show("base weights", algorithm.networks["classifier"].weight_base)
