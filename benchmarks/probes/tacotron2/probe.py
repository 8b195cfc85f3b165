"""Teacher-forced Tacotron 2 on a padded batch, with its loss."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, numbers, step, stub

stub("librosa", "librosa.filters", "librosa.util", "tensorflow", "unidecode", "inflect")
import model  # noqa: E402
from loss_function import Tacotron2Loss  # noqa: E402

model.F = Namespace(**dict(vars(model.F), dropout=lambda x, *_, **__: x))
sizes = "symbols_embedding_dim encoder_embedding_dim n_mel_channels decoder_rnn_dim prenet_dim"
sizes += " attention_rnn_dim attention_dim attention_location_n_filters postnet_embedding_dim"
kernels = "encoder_kernel_size attention_location_kernel_size postnet_kernel_size"
options = Namespace(**dict.fromkeys(sizes.split(), 4), **dict.fromkeys(kernels.split(), 3))
vars(options).update(mask_padding=True, fp16_run=False, n_frames_per_step=1, n_symbols=7)
vars(options).update(encoder_n_convolutions=1, postnet_n_convolutions=2, max_decoder_steps=3)
vars(options).update(gate_threshold=0.5, p_attention_dropout=0, p_decoder_dropout=0)
net = fill(model.Tacotron2(options), 0.8).to(DEVICE)
mels, gates = numbers("mels", 2, 4, 3).to(DEVICE), integers("gates", 2, 2, 3).float()
lengths = torch.tensor([4, 2]).to(DEVICE), torch.tensor([3, 2]).to(DEVICE)
outputs = net((integers("text", 7, 2, 4), lengths[0], mels, 4, lengths[1]))
step("loss", Tacotron2Loss()(outputs, (mels, gates)), net.embedding.weight)
