"""Generate audio and take the mel loss, with made-up filters in place of librosa's."""

from argparse import Namespace

from probing import DEVICE, fill, numbers, show, step, stub

stub("librosa", "librosa.util", "librosa.filters", "matplotlib", "matplotlib.pylab")
import meldataset  # noqa: E402
from models import Generator  # noqa: E402

meldataset.librosa_mel_fn = lambda *_, **__: numbers("filters", 5, 17).abs().numpy()
config = Namespace(
    resblock="1",
    upsample_rates=[4, 2],
    upsample_kernel_sizes=[8, 4],
    upsample_initial_channel=8,
    resblock_kernel_sizes=[3],
    resblock_dilation_sizes=[[1, 3, 5]],
)
generator = fill(Generator(config), 0.8).to(DEVICE)
audio = generator(numbers("mel", 2, 80, 8).to(DEVICE))
show("audio", audio)
step(
    "mel",
    meldataset.mel_spectrogram(audio.squeeze(1), 32, 5, 8000, 8, 32, 0, 4000),
    generator.conv_pre.bias,
)
