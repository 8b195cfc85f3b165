"""A copying summariser's loss, its greedy decoding and its beam search."""

import sys
from argparse import Namespace
from itertools import chain

import torch
from probing import DEVICE, fill, integers, step

sys.modules["cytoolz"] = Namespace(concat=chain.from_iterable)
from model.copy_summ import CopySumm  # noqa: E402
from model.extract import PtrExtractSumm  # noqa: E402
from model.rnn import MultiLayerLSTMCells  # noqa: E402
from model.util import sequence_loss  # noqa: E402

MultiLayerLSTMCells(2, 2, 1).reset_parameters()
net = fill(CopySumm(8, 4, 3, True, 1), 1.0).to(DEVICE)
article, abstract = 1 + integers("article", 7, 2, 4), 1 + integers("abstract", 7, 2, 3)
scores = net(article, [3, 4], abstract, article, 9)
step("loss", sequence_loss(scores, abstract), net._embedding.weight)
with torch.no_grad():
    words, _ = net.batch_decode(article, [3, 4], article, 9, 2, 3, 1, 3)
    beams = net.batched_beamsearch(article, [3, 4], article, 9, 2, 3, 1, 3, 2)
print("greedy", [each.tolist() for each in words], "beam", [each[0].sequence for each in beams])
picker = fill(PtrExtractSumm(4, 8, 2, 3, 1, True), 1.0).to(DEVICE)
texts = [integers("one", 8, 3, 6), integers("two", 8, 2, 6)]
step(
    "picks",
    picker(texts, [3, 2], integers("picks", 2, 2, 1)).clamp(min=-9),
    picker._extractor._init_i,
)
