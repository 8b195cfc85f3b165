"""Convert between `stft`'s complex tensors and real pairs.

`torch.stft` gave, and `torch.istft` took, a last axis of real and imaginary parts. Since PyTorch
2.0 the first needs `return_complex` and the second refuses pairs. The code around them still
works on pairs, so they are converted at the call.

```diff
-spectrum = torch.stft(wave, 8, window=window)
+spectrum = torch.view_as_real(torch.stft(wave, 8, window=window, return_complex=True))
```

Where an `istft` may be given either kind, a helper converts only pairs. Either function
gets a helper where it is passed as a value. The `stft` of 0.4.0, which had other
arguments and another layout, is reported.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    is_read,
    keyword,
    last_name,
    literal,
    parent,
    project_of,
    receiver,
    unpacks_arguments,
)
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.values import scalar_types
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, change_call, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.7")

AS_COMPLEX = Helper(
    "as_complex_spectrum",
    '''
def as_complex_spectrum(spectrum):
    """Turn (real, imaginary) pairs into the complex tensor that `torch.istft` needs."""
    return spectrum if spectrum.is_complex() else torch.view_as_complex(spectrum.contiguous())
''',
)
AS_VALUES = {
    "stft": Helper(
        "legacy_stft",
        '''
def legacy_stft(*args, **options):
    """`torch.stft`, which gives (real, imaginary) pairs unless asked for complex numbers."""
    is_complex = options.pop("return_complex", False)
    spectrum = torch.stft(*args, return_complex=True, **options)
    return spectrum if is_complex else torch.view_as_real(spectrum)
''',
    ),
    "istft": Helper(
        "legacy_istft",
        '''
def legacy_istft(input, *args, **options):
    """`torch.istft`, which also takes (real, imaginary) pairs."""
    spectrum = input if input.is_complex() else torch.view_as_complex(input.contiguous())
    return torch.istft(spectrum, *args, **options)
''',
    ),
}
MAKES_COMPLEX = ("view_as_complex", "complex", "polar", AS_COMPLEX.name)


@codemod.on_reference("torch.stft", "torch.istft")
def as_value(function: ast.expr) -> Outcomes:
    if call_of(function) or isinstance(parent(function), ast.Attribute) or not is_read(function):
        return
    is_old = project_of(function).may_predate("2.0")
    if is_old and not _knows_complex(function) and not is_for_other_releases(function):
        name = str(qualified_name(function)).removeprefix("torch.")
        edit = replace(function, "{helper}", helper=AS_VALUES[name])
        yield Fix(function, f"`{name}` no longer works on real pairs", edit)


@codemod.on_method("stft", "istft")
def method(call: ast.Call) -> Outcomes:
    # An audio processor's `stft` takes the signal first, and a tensor's takes a length.
    length = argument(call, 0)
    takes_length = scalar_types(length) == {"int"} if length else bool(keyword(call, "n_fft"))
    if is_tensor_method(call, if_unknown=takes_length):
        is_forward = last_name(call.func) == "stft"
        yield from forward(call) if is_forward else _inverse(receiver(call))


@codemod.on_call("torch.stft", "torch.functional.stft")
def forward(call: ast.Call) -> Outcomes:
    project = project_of(call)
    if _says_complex(call) or project.written_before("2.0") is False:
        return
    if is_for_other_releases(call) or (unpacks_arguments(call) and _knows_complex(call)):
        return
    if keyword(call, "frame_length") or keyword(call, "hop") or keyword(call, "fft_size"):
        remedy = "pass `n_fft`, `hop_length` and `center=False`, and swap frames and frequencies"
        yield Report(call, "`stft` changed its arguments and its layout in 0.4.1", remedy)
        return
    yield Fix(
        call,
        "`stft` no longer gives real pairs",
        change_call(call, keywords={"return_complex": "True"}),
        replace(call, "$torch.view_as_real({call})", call=call),
    )


def _says_complex(call: ast.Call) -> bool:
    return argument(call, 9 if qualified_name(call.func) else 8, "return_complex") is not None


def _knows_complex(node: ast.AST) -> bool:
    project = project_of(node)
    return not project.written_before("1.7") and project.mentions("return_complex")


@codemod.on_call("torch.istft", "torch.functional.istft")
def inverse(call: ast.Call) -> Outcomes:
    if spectrum := argument(call, 0, "input"):
        yield from _inverse(spectrum)


def _inverse(spectrum: ast.expr) -> Outcomes:
    if isinstance(spectrum, ast.Call) and last_name(spectrum.func) in MAKES_COMPLEX:
        return
    kinds = {_holds_pairs(None if path else made) for made, path in producers(spectrum)}
    is_old = project_of(spectrum).may_predate("2.0")
    if kinds == {False} or is_for_other_releases(spectrum):
        return
    if kinds == {True}:
        edit = replace(spectrum, "$torch.view_as_complex({it}.contiguous())", it=spectrum)
    elif True in kinds or (is_old and not _knows_complex(spectrum)):
        edit = replace(spectrum, "{helper}({it})", helper=AS_COMPLEX, it=spectrum)
    else:
        return
    yield Fix(spectrum, "`istft` no longer takes real pairs", edit)


def _holds_pairs(made: ast.AST | None) -> bool | None:
    if not isinstance(made, ast.Call):
        return None
    name = last_name(made.func)
    if qualified_name(made.func) == "torch.stft" and not unpacks_arguments(made):
        if not _says_complex(made):
            return True if project_of(made).may_predate("2.0") else None
        return {True: False, False: True}.get(literal(argument(made, 9, "return_complex")))
    return True if name == "view_as_real" else False if name in MAKES_COMPLEX else None
