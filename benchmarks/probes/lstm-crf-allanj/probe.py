"""A BiLSTM encoder and the linear CRF on a padded batch that lies on the device."""

import sys

import torch
from probing import DEVICE, fill, integers, numbers, step, stub

stub("overrides", "transformers", "termcolor", "tqdm", "src.config.transformers_util")
sys.modules["overrides"].overrides = lambda method: method
from src.data.data_utils import PAD, START_TAG, STOP_TAG  # noqa: E402
from src.model.module import BiLSTMEncoder, LinearCRF  # noqa: E402

names = ["O", "S-PER", "S-LOC", START_TAG, STOP_TAG, PAD]
encoder = fill(BiLSTMEncoder(6, 4, 6, drop_lstm=0.0), 0.8).to(DEVICE)
crf = fill(LinearCRF(6, {name: i for i, name in enumerate(names)}), 0.8).to(DEVICE)
lengths = torch.tensor([3, 5, 2]).to(DEVICE)
mask = torch.arange(5).to(DEVICE)[None] < lengths[:, None]
scores = encoder(numbers("words", 3, 5, 4).to(DEVICE), lengths)
partition, gold = crf(scores, lengths, integers("tags", 3, 3, 5), mask)
step("loss", partition - gold, encoder.lstm.weight_ih_l0)
