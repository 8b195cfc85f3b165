"""Source training, adversarial adaptation and evaluation through the repository's own loops."""

from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("datasets")
import params  # noqa: E402
from core import eval_tgt, train_src, train_tgt  # noqa: E402
from models import Discriminator, LeNetClassifier, LeNetEncoder  # noqa: E402


class Batches(list):
    dataset = range(8)


nn.functional.dropout = nn.functional.dropout2d = lambda values, *_, **__: values
source, target = (
    Batches((numbers(name + part, 4, 1, 28, 28), integers(part, 10, 4).cpu()) for part in "ab")
    for name in "st"
)
nets = LeNetEncoder(), LeNetEncoder(), LeNetClassifier(), Discriminator(500, 8, 2)
encoder, adapted, classifier, critic = (fill(net, 0.05).to(DEVICE) for net in nets)
params.num_epochs_pre = params.num_epochs = 2
params.log_step_pre = params.log_step = params.eval_step_pre = 1
train_src(encoder, classifier, source)
train_tgt(encoder, adapted, critic, source, target)
eval_tgt(adapted, classifier, target)
