"""A character-aware BiLSTM-CRF on a batch that main.py pads: loss, best path and n best paths."""

import contextlib
import io

import torch
from main import batchify_with_label
from model.seqlabel import SeqLabel
from probing import fill, show
from utils.data import Data

data = Data()
data.HP_gpu, data.HP_dropout = torch.cuda.is_available(), 0.0
data.word_emb_dim = data.char_emb_dim = data.HP_char_hidden_dim = 4
data.HP_hidden_dim, data.label_alphabet_size = 6, 4

instances = []
for sentence, labels in (
    ("we ran", [1, 3]),
    ("a red fox slept", [2, 2, 1, 3]),
    ("it was cold", [1, 3, 2]),
):
    words = sentence.split()
    for word in words:
        data.word_alphabet.add(word)
        for letter in word:
            data.char_alphabet.add(letter)
    letters = [[data.char_alphabet.get_index(letter) for letter in word] for word in words]
    word_ids = [data.word_alphabet.get_index(word) for word in words]
    instances.append([word_ids, [[] for _ in words], letters, labels])

with contextlib.redirect_stdout(io.StringIO()):
    model = SeqLabel(data)
forbidden = model.crf.transitions.data.clone()
fill(model, scale=1.0).crf.transitions.data.add_(forbidden)
words, features, lengths, _, chars, char_lengths, char_order, labels, mask = batchify_with_label(
    instances, data.HP_gpu
)
inputs = words, features, lengths, chars, char_lengths, char_order

loss, best = model.calculate_loss(*inputs, labels, mask)
loss.backward()
show("loss", loss)
show("grad transitions", model.crf.transitions.grad)
show("grad words", model.word_hidden.wordrep.word_embedding.weight.grad)
show("grad characters", model.word_hidden.wordrep.char_feature.char_embeddings.weight.grad)

scores, paths = model.eval().decode_nbest(*inputs, mask, 3)
show("n best scores", scores)
for row, length in enumerate(lengths.tolist()):
    print("best", best[row, :length].tolist(), "n best", paths[row, :length].t().tolist())
