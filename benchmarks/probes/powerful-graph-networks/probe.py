"""Classify three graphs through the model's wrapper, take a step, save, load and classify again."""

import tempfile
from argparse import Namespace

import torch
from models.model_wrapper import ModelWrapper
from probing import DEVICE, fill, integers, numbers

layout = Namespace(new_suffix=True, block_features=[4, 4], depth_of_mlp=2)
graphs, labels = numbers("graphs", 3, 3, 5, 5).to(DEVICE), integers("labels", 2, 3)
with tempfile.TemporaryDirectory() as folder:
    config = Namespace(
        architecture=layout,
        node_labels=2,
        num_classes=2,
        dataset_name="MUTAG",
        checkpoint_dir=folder,
    )
    trained, loaded = ModelWrapper(config, None), ModelWrapper(config, None)
    optimizer = torch.optim.SGD(fill(trained.model, 0.6).parameters(), 0.05)
    loss, correct = trained.run_model_get_loss_and_results(graphs, labels)
    print(loss.item(), correct)
    loss.backward()
    optimizer.step()
    trained.save(True, 0, optimizer)
    loaded.load(True)
print(*map(float, loaded.run_model_get_loss_and_results(graphs, labels)))
