"""An attention decoder's loss, greedy reading and beam search."""

import sys

import torch
from probing import DEVICE, fill, given, integers, step

sys.path[:0] = ["lib/models", "lib/loss"]
from attention_recognition_head import AttentionRecognitionHead  # noqa: E402
from sequenceCrossEntropyLoss import SequenceCrossEntropyLoss  # noqa: E402

head = fill(AttentionRecognitionHead(5, 3, 4, 4, 3), 1.5).to(DEVICE)
batch = given("features", 2, 6, 3), integers("text", 5, 2, 3), torch.tensor([3, 2])
step("loss", SequenceCrossEntropyLoss()(head(batch), *batch[1:]), batch[0])
print(
    "greedy", head.sample(batch)[0].tolist(), "beam", head.beam_search(batch[0], 2, 4)[0].tolist()
)
