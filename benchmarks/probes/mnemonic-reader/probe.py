"""Batch two questions and passages, and let the reader point at the answers."""

from types import SimpleNamespace

from m_reader import MnemonicReader
from probing import DEVICE, fill, integers, numbers, show, step
from vector import batchify


def text(name, size):
    letters = integers(name + " letters", 6, size, 3).cpu() + 1
    return integers(name, 8, size).cpu() + 1, list(letters), numbers(name + " features", size, 2)


args = SimpleNamespace(vocab_size=9, embedding_dim=4, char_size=7, char_embedding_dim=3, hop=2)
vars(args).update(char_hidden_size=2, hidden_size=3, num_features=2, rnn_type="lstm")
vars(args).update(dropout_rnn=0, dropout_rnn_output=False, dropout_emb=0, rnn_padding=False)
model = fill(MnemonicReader(args), 0.9).to(DEVICE).eval()
examples = [(*text(f"passage {n}", n + 3), *text(f"question {n}", n), n) for n in (3, 2)]
start, end = model(*(part.to(DEVICE) for part in batchify(examples)[:8]))
show("start", start)
step("end", end, model.embedding.weight)
