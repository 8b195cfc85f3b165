"""The repository's own Dice evaluation of a U-Net on made-up images."""

import torch
from probing import fill, numbers, show, stub

stub("matplotlib", "matplotlib.pyplot", "PIL", "pydensecrf", "pydensecrf.densecrf")
from eval import eval_net  # noqa: E402
from unet import UNet  # noqa: E402

gpu = torch.cuda.is_available()
net = fill(UNet(3, 1), scale=0.05).to("cuda" if gpu else "cpu")
net.outc.conv.weight.data.mul_(400)
net.outc.conv.bias.data.fill_(0.4)
images = [numbers(f"image {index}", 3, 32, 32) for index in range(3)]
dataset = [(image.numpy(), (image[0] > 0).byte().numpy()) for image in images]
print(f"dice {float(eval_net(net, dataset, gpu)):.3g}")
show("logits", net(images[0].unsqueeze(0).to("cuda" if gpu else "cpu")))
