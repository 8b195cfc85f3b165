"""The kernels of patches, pooling, upsampling, padding and convolution."""

from ._kernel import ATEN, F, Kernel, Rows, pair

_WITH_INDICES = ("out", "indices")


def _patches() -> Rows:
    window = "k:HW dil:HW pad:HW step:HW"
    unfold = Kernel(f"x out {window}", F + ".unfold({x}, {k}, {dil}, {pad}, {step})")
    fold = Kernel(f"x out size:HW {window}", F + ".fold({x}, {size}, {k}, {dil}, {pad}, {step})")
    yield from pair("Im2Col", unfold, fold)
    yield from pair("Col2Im", fold, unfold)


def _pooling(space: str, d: str, axes: str) -> Rows:
    window = f"k:{axes} step:{axes} pad:{axes}"
    for name, dilation, dil in (("DilatedMax", f"dil:{axes}", "{dil}"), ("Max", "", "1")):
        rest, passed = f"indices {window} {dilation} ceil", "{k}, {step}, {pad}, " + dil
        yield from pair(
            f"{space}{name}Pooling",
            Kernel(
                f"x out {rest}",
                f"{F}.max_pool{d}({{x}}, {passed}, ceil_mode={{ceil}}, return_indices=True)",
                _WITH_INDICES,
            ),
            Kernel(
                f"x grad out {rest}",
                f"{ATEN}.max_pool{d}_with_indices_backward"
                f"({{grad}}, {{x}}, {passed}, {{ceil}}, {{indices}})",
            ),
        )
    rest, passed = f"{window} ceil count_pad", "{k}, {step}, {pad}, {ceil}, {count_pad}"
    yield from pair(
        f"{space}AveragePooling",
        Kernel(f"x out {rest}", f"{F}.avg_pool{d}({{x}}, {passed})"),
        Kernel(
            f"x grad out {rest}", f"{ATEN}.avg_pool{d}_backward({{grad}}, {{x}}, {passed}, None)"
        ),
    )
    yield from pair(
        f"{space}AdaptiveMaxPooling",
        Kernel(
            f"x out indices size:{axes}",
            f"{F}.adaptive_max_pool{d}({{x}}, {{size}}, return_indices=True)",
            _WITH_INDICES,
        ),
        Kernel(
            "x grad out indices",
            f"{ATEN}.adaptive_max_pool{d}_backward({{grad}}, {{x}}, {{indices}})",
        ),
    )
    yield from pair(
        f"{space}AdaptiveAveragePooling",
        Kernel(f"x out size:{axes}", f"{F}.adaptive_avg_pool{d}({{x}}, {{size}})"),
        Kernel("x grad out", f"{ATEN}._adaptive_avg_pool{d}_backward({{grad}}, {{x}})"),
    )


def _unpooling(space: str, d: str, axes: str, window: str, passed: str) -> Rows:
    rest, flat = f"indices size:{axes} {window}", f"flatten(-{len(axes)})"
    yield from pair(
        f"{space}MaxUnpooling",
        Kernel(f"x out {rest}", f"{ATEN}.max_unpool{d}({{x}}, {{indices}}, {{size}}{passed})"),
        Kernel(
            f"x grad out {rest}", f"{{grad}}.{flat}.gather(-1, {{indices}}.{flat}).view_as({{x}})"
        ),
    )


def _upsampling(space: str, d: str, axes: str, mode: str) -> Rows:
    # Before 0.4 there was no such parameter, and corners were always aligned.
    aligned = "" if mode == "nearest" else "aligned=True"
    yield from pair(
        f"{space}UpSampling{mode.title()}",
        Kernel(
            f"x out size:{axes} {aligned}",
            f'{F}.interpolate({{x}}, {{size}}, mode="{mode}"'
            + (", align_corners={aligned})" if aligned else ")"),
        ),
        Kernel(
            f"grad out shape:BC{axes} size:{axes} {aligned}",
            f"{ATEN}.upsample_{mode}{d}_backward({{grad}}, {{size}}, {{shape}}"
            + (", {aligned})" if aligned else ")"),
        ),
    )


def _padding(space: str, d: str, sides: str) -> Rows:
    for name, mode in (("Reflection", "reflect"), ("Replication", "replicate")):
        yield from pair(
            f"{space}{name}Padding",
            Kernel(f"x out pad:{sides}", f'{F}.pad({{x}}, {{pad}}, mode="{mode}")'),
            Kernel(
                f"x grad out pad:{sides}",
                f"{ATEN}.{name.lower()}_pad{d}_backward({{grad}}, {{x}}, {{pad}})",
            ),
        )


def _convolution(space: str, d: str, axes: str) -> Rows:
    """The plain kernel also took weights that were flattened to a matrix."""
    window, grad = f"k:{axes} step:{axes} pad:{axes}", f"$torch.nn.grad.conv{d}"
    shape = "({weight}.size(0), -1, *{k})"
    for name, rest, passed, weight, scratch in (
        ("ConvolutionMM", window, "{step}, {pad}", "{weight}.view" + shape, "_ _"),
        ("DilatedConvolution", f"{window} dil:{axes}", "{step}, {pad}, {dil}", "{weight}", "_"),
    ):
        yield from pair(
            space + name,
            Kernel(
                f"x out weight bias _ _ {rest}", f"{F}.conv{d}({{x}}, {weight}, {{bias}}, {passed})"
            ),
            Kernel(
                f"x grad out weight {scratch} {rest}",
                f"{grad}_input({{x}}.shape, {weight}, {{grad}}, {passed})",
            ),
        )
        yield (
            f"{space}{name}_accGradParameters",
            Kernel(
                f"x grad weight bias _ _ {rest} scale",
                f"{{weight}}.add_({grad}_weight({{x}}, {weight}.shape, {{grad}}, {passed})"
                ".reshape_as({weight}), alpha={scale})\n"
                "if {bias} is not None:\n"
                "    {bias}.add_({grad}.transpose(0, 1).flatten(1).sum(1), alpha={scale})",
                outputs=(),
            ),
        )
    rest = f"{window} dil:{axes} extra:{axes}"
    yield from pair(
        f"{space}FullDilatedConvolution",
        Kernel(
            f"x out weight bias _ _ {rest}",
            f"{F}.conv_transpose{d}"
            "({x}, {weight}, {bias}, {step}, {pad}, {extra}, dilation={dil})",
        ),
        Kernel(
            f"x grad out weight {'_' if d == '2d' else '_ _'} {rest}",
            f"{F}.conv{d}({{grad}}, {{weight}}, None, {{step}}, {{pad}}, {{dil}})",
        ),
    )


def _rows() -> Rows:
    yield from _patches()
    for space in (("Spatial", "2d", "WH"), ("Volumetric", "3d", "TWH")):
        yield from _pooling(*space)
        yield from _convolution(*space)
    yield from _unpooling("Spatial", "2d", "WH", "", "")
    yield from _unpooling("Volumetric", "3d", "TWH", "step:TWH pad:TWH", ", {step}, {pad}")
    for name, d, axes, linear, sides in (
        ("Temporal", "1d", "W", "linear", "12"),
        ("Spatial", "2d", "HW", "bilinear", "1234"),
        ("Volumetric", "3d", "THW", "trilinear", "123456"),
    ):
        yield from _upsampling(name, d, axes, "nearest")
        yield from _upsampling(name, d, axes, linear)
        yield from _padding(name, d, sides)


WINDOW_KERNELS = dict(_rows())
