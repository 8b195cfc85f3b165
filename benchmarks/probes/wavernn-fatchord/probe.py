"""A teacher-forced step of the vocoder, with the softmax and the mixture-of-logistics loss."""

from probing import DEVICE, fill, integers, numbers, step, stub
from torch.nn.functional import cross_entropy

stub("librosa", "matplotlib", "matplotlib.pyplot")
from models.fatchord_version import WaveRNN  # noqa: E402
from utils.distribution import discretized_mix_logistic_loss  # noqa: E402

mels, samples = numbers("mels", 2, 5, 6).to(DEVICE), numbers("samples", 2, 25).to(DEVICE)
for mode in "RAW", "MOL":
    model = fill(WaveRNN(8, 8, 3, 1, (2, 3), 5, 4, 8, 1, 6, 8000, mode)).to(DEVICE)
    scores = model(samples[:, :-1], mels)
    if mode == "RAW":
        loss = cross_entropy(scores.transpose(1, 2), integers("levels", 8, 2, 24))
    else:
        loss = discretized_mix_logistic_loss(scores, samples[:, 1:, None], num_classes=256)
    step(mode, loss, model.I.weight)
