"""The two unpooling decoders predict depth, under losses that skip unmeasured pixels."""

from probing import DEVICE, fill, given, numbers, show, step, stub

stub("torchvision", "torchvision.models")
from criteria import MaskedL1Loss, MaskedMSELoss  # noqa: E402
from models import choose_decoder  # noqa: E402

depth = numbers("depth", 2, 1, 32, 32).clamp(min=0).to(DEVICE)
for name, criterion in ("upproj", MaskedL1Loss()), ("upconv", MaskedMSELoss()):
    decoder, features = fill(choose_decoder(name, 16)).to(DEVICE), given("features", 2, 16, 2, 2)
    for key, parameter in decoder.named_parameters():
        if "batchnorm" in key:
            parameter.data.abs_()
    predicted = decoder(features)
    show(name, predicted)
    step("loss", criterion(predicted, depth), features)
