"""Move Fourier transforms to the `torch.fft` module.

`torch.rfft`, `irfft`, `fft` and `ifft` took a number of dimensions, and held complex numbers as
a last axis of two. PyTorch 1.8 removed them. The new functions take lengths and complex tensors,
so the pairs are converted on the way in and out, and the code around them stays as it is.

```diff
-spectrum = torch.rfft(image, 2)
+spectrum = torch.view_as_real(torch.fft.rfft2(image))
```

Options that are only known at run time go through a helper with the old signature, and so does an
`irfft` in two dimensions or with `onesided=False`, which ignored parts of its spectrum that now
count. In three dimensions `irfft` gives the same numbers only for the spectrum of a real signal; a
two-sided one is pointed out.
"""

import ast
from functools import partial

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.signatures import Given
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    literal,
    method_called_on,
    method_name,
    parent,
)
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

from .._shared.old_functions import OldFunction, Rewrite, flag, subscribe

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.8")

RFFT = Helper(
    "legacy_rfft",
    '''
def legacy_rfft(input, signal_ndim, normalized=False, onesided=True):
    """The removed `torch.rfft`: gives (real, imaginary) pairs."""
    transform = torch.fft.rfftn if onesided else torch.fft.fftn
    dim = tuple(range(-signal_ndim, 0))
    spectrum = transform(input, dim=dim, norm="ortho" if normalized else None)
    return torch.view_as_real(spectrum).contiguous()
''',
)
IRFFT = Helper(
    "legacy_irfft",
    '''
def legacy_irfft(input, signal_ndim, normalized=False, onesided=True, signal_sizes=None):
    """The removed `torch.irfft`: takes (real, imaginary) pairs."""
    spectrum = torch.complex(input[..., 0], input[..., 1])
    dim = tuple(range(-signal_ndim, 0))
    norm = "ortho" if normalized else None
    if not onesided:
        # It read half of the spectrum and mirrored the rest, but gave all of it a gradient.
        shape, shift = spectrum.shape[-signal_ndim:], [1] * signal_ndim
        order = torch.arange(shape.numel(), device=input.device)
        order = order.view(shape[::-1]).permute(dim[::-1])
        mirrored = spectrum.flip(dim).roll(shift, dim).conj()
        read = torch.where(order <= order.flip(dim).roll(shift, dim), spectrum, mirrored)
        spectrum = spectrum + (read - spectrum).detach()
        return torch.fft.ifftn(spectrum, dim=dim, norm=norm).real.contiguous()
    if not signal_sizes:
        signal_sizes = [*spectrum.shape[-signal_ndim:-1], 2 * spectrum.shape[-1] - 1]
    if signal_ndim == 2:
        # In the columns that are their own mirror image, it read only the upper rows.
        row, column = (torch.arange(size, device=input.device) for size in spectrum.shape[-2:])
        unread = (2 * row > len(row))[:, None] & (2 * column % signal_sizes[-1] == 0)
        mirrored = spectrum.flip(-2).roll(1, -2).conj()
        spectrum = spectrum + (unread * (mirrored - spectrum)).detach()
    return torch.fft.irfftn(spectrum, s=signal_sizes, dim=dim, norm=norm).contiguous()
''',
)
COMPLEX_HELPER = '''
def legacy_NAME(input, signal_ndim, normalized=False):
    """The removed `torch.NAME` function: takes and gives (real, imaginary) pairs."""
    signal = torch.complex(input[..., 0], input[..., 1])
    dim = tuple(range(-signal_ndim, 0))
    result = torch.fft.NAMEn(signal, dim=dim, norm="ortho" if normalized else None)
    return torch.view_as_real(result).contiguous()
'''


def transform(name: str, signal: ast.expr | Code, given: Given, *more: Code) -> Code | None:
    rank, normalized = literal(given["signal_ndim"]), flag(given, "normalized", False)
    if rank not in (1, 2, 3) or normalized is None or is_viewed(given):
        return None
    arguments = [signal, *more]
    arguments += [Code("dim=(-3, -2, -1)")] if rank == 3 else []
    arguments += [Code('norm="ortho"')] if normalized else []
    suffix = {1: "", 2: "2", 3: "n"}[rank]
    return Code(f"$torch.fft.{name}{suffix}({{arguments}})", arguments=arguments)


def is_viewed(given: Given) -> bool:
    """The old results were contiguous, as the helpers' are. The new ones need not be."""
    call = call_given(given["signal_ndim"])
    uses = consumers(call) if call else ()
    return any(method_name(method_called_on(use)) in ("view", "view_as") for use in uses)


def as_pairs(spectrum: Code | None) -> Code | None:
    return spectrum and Code("$torch.view_as_real({spectrum})", spectrum=spectrum)


def as_complex(given: Given) -> Code:
    return Code("$torch.view_as_complex({pairs}.contiguous())", pairs=given["input"])


def rfft(given: Given) -> Code | None:
    onesided = flag(given, "onesided", True)
    if onesided is None:
        return None
    return as_pairs(transform("rfft" if onesided else "fft", given["input"], given))


def irfft(given: Given) -> Code | None:
    onesided, sizes = flag(given, "onesided", True), given.get("signal_sizes")
    rank = literal(given["signal_ndim"])
    if not onesided or rank == 2 or sizes is None or not is_surely_given(sizes):
        return None
    if rank != 1:
        return transform("irfft", as_complex(given), given, Code("s={sizes}", sizes=sizes))
    length = sizes.elts[0] if isinstance(sizes, ast.Tuple | ast.List) else Code("{it}[0]", it=sizes)
    return transform("irfft", as_complex(given), given, Code("n={length}", length=length))


def is_surely_given(sizes: ast.expr) -> bool:
    """Empty sizes meant an odd length, and now mean an even one."""
    if isinstance(sizes, ast.Tuple | ast.List):
        return bool(sizes.elts) and not isinstance(sizes.elts[0], ast.Starred)
    return isinstance(sizes, ast.Subscript) and isinstance(sizes.slice, ast.Slice)


def complex_transform(name: str, given: Given) -> Code | None:
    return as_pairs(transform(name, as_complex(given), given))


def takes_rank(given: Given) -> bool:
    rank = given.get("signal_ndim")
    return rank is not None and (literal(rank) in (1, 2, 3) or type(parent(rank)) is ast.keyword)


def old(name: str, more: str, helper: Helper, whole: Rewrite) -> OldFunction:
    signature = f"input|self signal_ndim normalized {more}"
    return OldFunction(name, signature, helper, whole, required=2, is_ours=takes_rank)


def old_complex(name: str) -> OldFunction:
    helper = Helper(f"legacy_{name}", COMPLEX_HELPER.replace("NAME", name))
    return old(name, "", helper, partial(complex_transform, name))


subscribe(
    codemod,
    old("rfft", "onesided", RFFT, rfft),
    old("irfft", "onesided signal_sizes", IRFFT, irfft),
    old_complex("fft"),
    old_complex("ifft"),
)


@codemod.on_call("torch.irfft")
def two_sided(call: ast.Call) -> Outcomes:
    is_two_sided = literal(argument(call, 3, "onesided")) is False
    is_exact = literal(argument(call, 1, "signal_ndim")) in (1, 2)
    if is_two_sided and not is_exact and not is_for_other_releases(call):
        yield Report(
            call,
            "in three dimensions, a two-sided `irfft` read another half of its spectrum",
            "nothing, if this is the spectrum of a real signal; otherwise expect other numbers",
            Effect.ADVICE,
        )
