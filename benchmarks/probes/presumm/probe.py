"""Batch two documents, score their sentences, and run the abstractive decoder."""

import sys

from probing import DEVICE, fill, given, step
from torch import nn

sys.path.insert(0, "src")
from models.data_loader import Batch
from models.decoder import TransformerDecoder
from models.encoder import ExtTransformerEncoder

documents = [
    ([1, 5, 1, 7, 4], [1, 6, 3, 2], [0, 0, 1, 1, 1], [0, 2], [1, 0]),
    ([1, 8, 3], [1, 4], [0, 0, 0], [0], [1]),
]
batch = Batch(documents, DEVICE)
memory = given("memory", 2, 5, 4)
extractor = fill(ExtTransformerEncoder(4, 6, 2, 0, 1), 0.9).to(DEVICE)
step("sentences", extractor(memory[:, [0, 2]], batch.mask_cls), memory)
decoder = fill(TransformerDecoder(1, 4, 2, 6, 0, nn.Embedding(9, 4, padding_idx=0)), 0.9).to(DEVICE)
decoded, _ = decoder(batch.tgt[:, :-1], memory, decoder.init_decoder_state(batch.src, memory))
step("decoded", decoded, memory)
