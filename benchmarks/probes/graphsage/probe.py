"""Load a made-up citation graph in Cora's format and take a step with two GraphSAGE layers."""

import os
import tempfile
from pathlib import Path

import torch
from probing import fill, numbers, show, stub

stub("sklearn", "sklearn.metrics")
from graphsage.aggregators import MeanAggregator  # noqa: E402
from graphsage.encoders import Encoder  # noqa: E402
from graphsage.model import SupervisedGraphSage, load_cora  # noqa: E402

words = (numbers("words", 6, 1433) > 0.9).long().tolist()
papers = [f"p{n} {' '.join(map(str, row))} topic{n % 3}" for n, row in enumerate(words)]
start = Path.cwd()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("cora").mkdir()
    Path("cora/cora.content").write_text("\n".join(papers))
    Path("cora/cora.cites").write_text("p0 p1\np1 p2\np2 p3\np3 p4\np4 p5\np1 p4")
    table, labels, neighbours = load_cora()
    os.chdir(start)

features = torch.nn.Embedding.from_pretrained(torch.from_numpy(table[:6]).float())
first = Encoder(features, 1433, 5, neighbours, MeanAggregator(features), gcn=True)


def hidden(nodes):
    return first(nodes).t()


second = Encoder(hidden, 5, 4, neighbours, MeanAggregator(hidden), base_model=first, gcn=True)
model = SupervisedGraphSage(3, second)
fill(model)
with torch.no_grad():
    features.weight.copy_(torch.from_numpy(table[:6]))

loss = model.loss([0, 2, 4, 5], torch.from_numpy(labels[[0, 2, 4, 5]]))
loss.backward()
show("loss", loss)
show("grad", first.weight.grad)
show("scores", model([1, 3]))
