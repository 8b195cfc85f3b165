"""Migrated code runs on real torchvision, in the interpreter TORCHMIGRATE_VISION_PYTHON names."""

import os
import subprocess

import pytest
from support.migrating import migrate
from support.running import assert_same_output

PYTHON = os.environ.get("TORCHMIGRATE_VISION_PYTHON")
PROGRAM = """
import numpy as np
import torch
from PIL import Image
from torchvision import models, transforms
from torchvision.models.vgg import cfg, model_urls
from torchvision.transforms import functional
from torchvision.utils import make_grid

picture = Image.fromarray((np.arange(144) * 7 % 256).astype(np.uint8).reshape(6, 8, 3))
half = transforms.Normalize((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
for result in (
    transforms.Scale((3, 4), Image.ANTIALIAS)(picture),
    transforms.RandomRotation((30, 30), resample=Image.BILINEAR)(picture),
    functional.resized_crop(picture, i=1, j=2, h=4, w=4, size=2),
    make_grid(torch.arange(24.0).view(2, 3, 2, 2), normalize=True, range=(0, 30)),
    half(transforms.ToTensor()(transforms.Grayscale()(picture.getchannel(0)))) + 2,
    half(transforms.ToTensor()(picture)) + 2,
):
    print(np.shape(np.array(result)), '%.3f' % np.array(result).mean())
print(cfg['A'][0], 'vgg11' in model_urls, models.resnet18(pretrained=False).fc.in_features)
"""
PRINTED_ON_0_2_1 = """\
(3, 4, 3) 125.250
(6, 8, 3) 105.167
(2, 2, 3) 132.083
(3, 6, 10) 0.051
(1, 6, 8) 1.984
(3, 6, 8) 1.983
64 True 512
"""


@pytest.mark.skipif(not PYTHON, reason="needs a Python with torchvision")
def test_transforms_and_models_give_what_they_gave():
    code = migrate(PROGRAM, torch="1.0").code
    done = subprocess.run([PYTHON, "-c", code], stdout=subprocess.PIPE, text=True, check=True)
    assert_same_output(done.stdout, PRINTED_ON_0_2_1)
