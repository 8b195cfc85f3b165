"""Open files as bytes or as text, as their readers need.

In Python 2 a file's mode hardly mattered. In Python 3, `pickle`, `torch.save` and `np.save` fail
on a text file, `csv` and `json.dump` fail on a binary one, and 3.11 removed mode `U`.

```diff
-with open(path, 'w') as file:
+with open(path, 'wb') as file:
```

The mode must be a literal, and the file must not also be read or written directly. In code for
Python 2, a binary file that only holds strings or lines becomes text. Unbuffered text gets lines.
"""

import ast

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import referents
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    source_of,
    unpacks_arguments,
)
from torchmigrate.analysis.values import scalar_types
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, change_call, replace
from torchmigrate.sources.source import Source

from ._builtins import missing_builtins

codemod = Codemod(__name__, __doc__, Effect.CRASH)

NEED_BYTES = {
    *(
        f"{module}.{name}"
        for module in ("pickle", "cPickle", "_pickle", "six.moves.cPickle", "dill", "marshal")
        for name in ("load", "dump", "Pickler", "Unpickler")
    ),
    *("torch.save", "torch.load", "numpy.save", "numpy.savez", "numpy.load"),
}
CSV = {f"csv.{name}" for name in ("reader", "writer", "DictReader", "DictWriter")}
NEED_TEXT = {*CSV, "json.dump"}
NEUTRAL = ("close", "flush", "seek")
HANDLE_BYTES = ("encode(", "unicode(", "as_text(", "import struct")


@codemod.on_node(ast.Module)
def opened_by_old_name(module: ast.Module) -> Outcomes:
    for call in filter(None, map(call_of, missing_builtins(module, ["file"]))):
        yield from opened(call)


@codemod.on_call("builtins.open")
def opened(call: ast.Call) -> Outcomes:
    given = argument(call, 1, "mode")
    old = literal(given) if given else "r"
    if not isinstance(old, str) or unpacks_arguments(call):
        return
    mode = (old.replace("U", "") if "r" in old else old.replace("U", "r")) or "r"
    takers = _takers(call) if len(call.args) + len(call.keywords) <= 2 else set()
    edits = []
    if "b" not in mode and takers & NEED_BYTES and not takers & {"", *NEED_TEXT}:
        mode = mode.replace("t", "") + "b"
    elif "b" in mode and takers & NEED_TEXT and not takers & {"", *NEED_BYTES}:
        mode = mode.replace("b", "")
        edits += [change_call(call, keywords={"newline": Code('""')})] if takers & CSV else []
    elif "b" in mode and _holds_text(call):
        mode = mode.replace("b", "")
    if mode != old and not has_alternative(call):
        message = f"Python 3 needs this file opened with mode `{mode}`"
        yield Fix(call, message, _with_mode(call, given, Code(f'"{mode}"')), *edits)


@codemod.on_call("builtins.open", "os.fdopen")
def unbuffered(call: ast.Call) -> Outcomes:
    mode, size = literal(argument(call, 1, "mode")), argument(call, 2, "buffering")
    if size and literal(size) == 0 and isinstance(mode, str) and "b" not in mode:
        yield Fix(size, "text can only be unbuffered line by line", replace(size, "1"))


def _holds_text(call: ast.Call) -> bool:
    """Whether Python 2 only writes strings to the file, or only reads its lines."""
    if not is_python_2(source_of(call)) or len(call.args) + len(call.keywords) > 2:
        return False
    if _handles_bytes(source_of(call)):
        return False
    uses = [use for use in _uses(call) if method_name(method_called_on(use)) not in NEUTRAL]
    final = [use for use in uses if not isinstance(parent(use), ast.Assign)]
    return bool(final) and all(map(_uses_text, final))


@memo
def _handles_bytes(source: Source) -> bool:
    """Decoding a string, as in `str(line).decode(...)`, is no sign of bytes."""
    if any(map(source.has_text, HANDLE_BYTES)):
        return True
    decoded = (method.value for method in source.index.attributes.get("decode", ()))
    strings = sum(scalar_types(each) == {"str"} for each in decoded)
    return source.text.count("decode(") > strings


def _uses_text(file: ast.AST) -> bool:
    above, call = parent(file), method_called_on(file)
    if call and method_name(call) == "write":
        return scalar_types(argument(call, 0)) == {"str"}
    if isinstance(above, ast.keyword):
        return above.arg == "file" and last_name(vars(parent(above))["func"]) == "print"
    return isinstance(above, ast.For | ast.comprehension) or method_name(call) == "readlines"


def _with_mode(call: ast.Call, given: ast.expr | None, mode: Code) -> Edit:
    if given:
        return replace(given, mode)
    return (
        change_call(call, append=[mode])
        if call.args
        else change_call(call, keywords={"mode": mode})
    )


def _takers(call: ast.Call) -> set[str]:
    """The library functions that are given the file; an empty name stands for direct use."""
    found = set()
    for use in _uses(call):
        if method := method_called_on(use):
            found |= set() if method_name(method) in NEUTRAL else {""}
        elif taker := call_given(use):
            found |= {name for name in referents(taker.func) if isinstance(name, str)}
    return found


def _uses(call: ast.Call) -> list[ast.AST]:
    item = parent(call)
    is_named = isinstance(item, ast.withitem) and isinstance(item.optional_vars, ast.Name)
    starts = readers(vars(item)["optional_vars"]) if is_named else [call]
    return [use for start in starts for use in consumers(start)]
