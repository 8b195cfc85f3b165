"""Two steps of the repository's trainer on small fully connected networks."""

from argparse import Namespace

from probing import fill, numbers, show, stub
from torch.utils.data import DataLoader

stub("torchvision", "torchvision.utils", "data_loader")
from models import DiscriminatorFC, GeneratorFC  # noqa: E402
from trainer import Trainer  # noqa: E402

Trainer.build_model = lambda self: None
config = Namespace(
    num_gpu=0,
    dataset="toy",
    loss="log_prob",
    lr=0.01,
    beta1=0.5,
    beta2=0.999,
    optimizer="adam",
    batch_size=3,
    weight_decay=1e-4,
    cnn_type=0,
    model_dir=".",
    load_path="",
    log_step=1,
    max_step=2,
    save_step=9,
)
trainer = Trainer(config, *(DataLoader(numbers(name, 9, 2), 3) for name in "ab"))
trainer.G_AB, trainer.G_BA = (fill(GeneratorFC(2, 2, [4]), scale) for scale in (0.7, 1.0))
trainer.D_A, trainer.D_B = (fill(DiscriminatorFC(2, 1, [4]), scale) for scale in (0.7, 1.0))
trainer.train()
show("weights", next(trainer.G_AB.parameters()))
