"""The kernels of activations, losses and batch normalisation."""

from ._kernel import ATEN, F, Kernel, Rows, pair

_ACTIVATIONS = {
    "Sigmoid": (
        Kernel("x out", "$torch.sigmoid({x})"),
        Kernel("grad out y", "{grad} * {y} * (1 - {y})"),
    ),
    "Tanh": (
        Kernel("x out", "$torch.tanh({x})"),
        Kernel("grad out y", "{grad} * (1 - {y} * {y})"),
    ),
    "LogSigmoid": (
        Kernel("x out _", F + ".logsigmoid({x})"),
        Kernel("x grad out _", "{grad} * $torch.sigmoid(-{x})"),
    ),
    "Threshold": (
        Kernel("x out limit value inplace", F + ".threshold({x}, {limit}, {value}, {inplace})"),
        Kernel("x grad out limit _ _", ATEN + ".threshold_backward({grad}, {x}, {limit})"),
    ),
    "LeakyReLU": (
        Kernel("x out slope inplace", F + ".leaky_relu({x}, {slope}, {inplace})"),
        Kernel("x grad out slope _", "$torch.where({x} > 0, {grad}, {grad} * {slope})"),
    ),
    "HardTanh": (
        Kernel("x out low high inplace", F + ".hardtanh({x}, {low}, {high}, {inplace})"),
        Kernel("x grad out low high _", ATEN + ".hardtanh_backward({grad}, {x}, {low}, {high})"),
    ),
    "ELU": (
        Kernel(
            "x out alpha scale rate inplace",
            F
            + ".elu({x}.mul_({rate}) if {inplace} else {x} * {rate}, {alpha}, True).mul_({scale})",
        ),
        Kernel(
            "grad out y alpha scale rate",
            "{grad} * {rate} * $torch.where({y} <= 0, {y} + {alpha} * {scale}, {scale})",
        ),
    ),
    "SoftPlus": (
        Kernel("x out beta limit", F + ".softplus({x}, {beta}, {limit})"),
        Kernel(
            "x grad out _ beta limit", ATEN + ".softplus_backward({grad}, {x}, {beta}, {limit})"
        ),
    ),
    "SoftShrink": (
        Kernel("x out limit", F + ".softshrink({x}, {limit})"),
        Kernel("x grad out limit", "{grad} * ({x}.abs() > {limit})"),
    ),
    "GatedLinear": (
        Kernel("x out dim", F + ".glu({x}, {dim})"),
        Kernel("x grad out dim", ATEN + ".glu_backward({grad}, {x}, {dim})"),
    ),
}


def _losses() -> Rows:
    for name, loss in (
        ("MSE", "mse_loss"),
        ("Abs", "l1_loss"),
        ("SmoothL1", "smooth_l1_loss"),
        ("SoftMargin", "soft_margin_loss"),
        ("BCE", "binary_cross_entropy"),
    ):
        rest, weight = ("reduction weight", "{weight}, ") if name == "BCE" else ("reduction", "")
        passed = f"{{x}}, {{target}}, {weight}{{reduction}}"
        backward = f"{ATEN}.{loss}_backward({{grad}}, {passed}{', 1.0' * (name == 'SmoothL1')})"
        if name == "Abs":
            backward = (
                "$torch.where({x} >= {target}, {grad}, -{grad})"
                " / ({x}.numel() if {reduction} == 1 else 1)"
            )
        forward = f"{ATEN}.{loss}({passed})"
        yield from pair(
            f"{name}Criterion",
            Kernel(f"x target out {rest}", forward),
            Kernel(f"x target grad out {rest}", backward),
        )
    rest, passed = (
        "reduction weight total ignored",
        "{x}, {target}, {weight}, {reduction}, {ignored}",
    )
    for name, loss in (("ClassNLL", "nll_loss"), ("SpatialClassNLL", "nll_loss2d")):
        yield from pair(
            f"{name}Criterion",
            Kernel(
                f"x target out {rest}",
                f"map($torch.atleast_1d, {ATEN}.{loss}_forward({passed}))",
                ("out", "total"),
            ),
            Kernel(
                f"x target grad out {rest}",
                f"{ATEN}.{loss}_backward({{grad}}, {passed}, {{total}})",
            ),
        )


_STATISTICS = "{running_mean}, {running_var}"
_BATCH_NORM = {
    "BatchNormalization_updateOutput": Kernel(
        "x out weight bias running_mean running_var mean inverse_std train momentum eps",
        f"$torch.native_batch_norm({{x}}, {{weight}}, {{bias}}, {_STATISTICS}, "
        "{train}, {momentum}, {eps})",
        ("out", "mean", "inverse_std"),
    ),
    "BatchNormalization_backward": Kernel(
        "x grad out grad_weight grad_bias weight running_mean running_var mean inverse_std "
        "train scale eps",
        f"results = {ATEN}.native_batch_norm_backward(\n"
        f"    {{grad}}, {{x}}, {{weight}}, {_STATISTICS}, {{mean}}, {{inverse_std}}, "
        "{train}, {eps}, [True] * 3\n)\n"
        "if {out} is not None:\n"
        "    {out}.resize_({x}.shape).copy_(results[0])\n"
        "for total, result in zip(({grad_weight}, {grad_bias}), results[1:]):\n"
        "    if total is not None:\n"
        "        total.add_(result, alpha={scale})",
        outputs=(),
    ),
}


def _rows() -> Rows:
    for name, (forward, backward) in _ACTIVATIONS.items():
        yield from pair(name, forward, backward)
    yield from _losses()
    yield from _BATCH_NORM.items()


VALUE_KERNELS = dict(_rows())
