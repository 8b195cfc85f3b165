"""The act-conditioned response decoder takes a training step, then decodes with a beam."""

import torch
from probing import fill, numbers, show
from torch import nn
from transformer import Constants
from transformer.Transformer import TableSemanticDecoder

decoder = fill(TableSemanticDecoder(12, 8, 1, 8, 2, dropout=0.0), scale=0.8).eval()
count = len(Constants.domains) + len(Constants.functions) + len(Constants.arguments)
acts = (numbers("acts", 2, count) > 0).float()
history = torch.tensor([[6, 9, 7, 11], [8, 10, 0, 0]])
replies = torch.tensor([[2, 7, 9, 6], [2, 11, 8, 0]])
logits = decoder(replies, history, acts)
nn.functional.cross_entropy(logits.view(8, 12), torch.arange(8) + 3).backward()
show("logits", logits)
show("grad", decoder.tgt_word_emb.weight.grad)
for reply in decoder.translate_batch(acts, history, 3, max_token_seq_len=5):
    print("reply", [int(word) for word in reply])
