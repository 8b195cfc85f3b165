"""Encode captions and take the stacked cross-attention loss."""

from argparse import Namespace

from probing import DEVICE, fill, given, integers, step, stub

stub("torchvision", "torchvision.models")
from model import ContrastiveLoss, EncoderText  # noqa: E402

text = fill(EncoderText(9, 4, 3, 1, use_bi_gru=True), 1.0).to(DEVICE)
for direction in "t2i", "i2t":
    options = Namespace(cross_attn=direction, raw_feature_norm="clipped_l2norm")
    options.agg_func, options.lambda_softmax, options.lambda_lse = "LogSumExp", 9.0, 6.0
    words, lengths = text(integers("captions", 9, 3, 4), [4, 3, 2])
    loss = ContrastiveLoss(options, 0.2, True)(given("regions", 3, 5, 3), words, lengths)
    step(direction, loss, text.embed.weight)
