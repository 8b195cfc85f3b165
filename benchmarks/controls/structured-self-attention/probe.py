"""The repository's training loop with the attention penalty, then its evaluation."""

import io
from contextlib import redirect_stdout

import torch
from probing import fill, integers, stub
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

stub("keras")
from attention.model import StructuredSelfAttention  # noqa: E402
from attention.train import evaluate, train  # noqa: E402

model = fill(
    StructuredSelfAttention(3, 4, 5, 2, 4, emb_dim=3, vocab_size=9, type=1, n_classes=3), 0.9
)
words, labels = integers("words", 9, 6, 4), integers("labels", 3, 6)
optimizer = torch.optim.SGD(model.parameters(), 0.5)
with redirect_stdout(io.StringIO()):
    history = train(
        model,
        DataLoader(TensorDataset(words, labels), 3),
        nn.NLLLoss(),
        optimizer,
        2,
        True,
        0.03,
        True,
    )
print([float(value) for values in history for value in values])
print(float(evaluate(model, words.numpy(), labels.numpy())))
