"""Replace the builtins that only Python 2 had.

`xrange`, `unicode`, `long`, `raw_input`, `reduce`, `cmp` and their like raise a `NameError` in
Python 3, and `sys.setdefaultencoding` is gone because text is always Unicode.

```diff
-for i in xrange(3):
+for i in range(3):
```

A name that the project defines or imports stays, and so does one behind a version test or in a
`try` that expects it to be missing. `unicode(data, encoding)` is left to `decoded-text`.
"""

import ast

from torchmigrate.analysis.names import qualified_name, type_test_of
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import call_of, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, delete, replace

from ._builtins import missing_builtins

codemod = Codemod(__name__, __doc__, Effect.CRASH)

COMPARE = Helper(
    "three_way_compare",
    '''
def three_way_compare(a, b):
    """-1, 0 or 1, as `a` is less than, equal to or greater than `b`."""
    return 0 if a == b else -1 if a < b else 1
''',
    (),
)
SUCCESSORS: dict[str, Code | Helper] = {
    "xrange": Code("$builtins.range"),
    "unicode": Code("$builtins.str"),
    "basestring": Code("$builtins.str"),
    "long": Code("$builtins.int"),
    "unichr": Code("$builtins.chr"),
    "raw_input": Code("$builtins.input"),
    "StandardError": Code("$builtins.Exception"),
    "reduce": Code("$functools.reduce"),
    "cmp": COMPARE,
}
# Unless they are called, these are more likely a variable that was never set.
FUNCTIONS = {"file": "$builtins.open", "reload": "$importlib.reload", "intern": "$sys.intern"}


@codemod.on_node(ast.Module)
def builtins(module: ast.Module) -> Outcomes:
    for name in missing_builtins(module, [*SUCCESSORS, *FUNCTIONS, "execfile"]):
        call, message = call_of(name), f"Python 3 has no `{name.id}`"
        if name.id == "unicode" and call and len(call.args) + len(call.keywords) > 1:
            continue
        if twin := _twin_of(name):
            yield Fix(name, message, replace(twin[0], "{kept}", kept=twin[1]))
        elif name.id in SUCCESSORS:
            yield Fix(name, message, replace(name, "{new}", new=SUCCESSORS[name.id]))
        elif call and name.id == "execfile":
            yield from _execfile(name, call, message)
        elif call and name.id == "reload" and _reloads_sys(call):
            yield from _dropped(call, message)
        elif call:
            yield Fix(name, message, replace(name, FUNCTIONS[name.id]))
        elif name.id == "file" and type_test_of(name):
            yield Fix(name, message, replace(name, "$io.IOBase"))


@codemod.on_call("sys.setdefaultencoding")
def default_encoding(call: ast.Call) -> Outcomes:
    if not has_alternative(call):
        yield from _dropped(call, "Python 3 has no `sys.setdefaultencoding`")


def _twin_of(name: ast.Name) -> tuple[ast.Tuple, ast.expr] | None:
    """The pair and its other half, in `isinstance(x, (int, long))`."""
    pair, successor = parent(name), SUCCESSORS.get(name.id)
    if not isinstance(pair, ast.Tuple) or len(pair.elts) != 2 or not isinstance(successor, Code):
        return None
    other = pair.elts[pair.elts[0] is name]
    is_twin = f"${qualified_name(other)}" == successor.template
    return (pair, other) if is_twin and type_test_of(name) else None


def _dropped(call: ast.Call, message: str) -> Outcomes:
    if isinstance(statement := parent(call), ast.Expr):
        yield Fix(call, message, delete(statement))
    else:
        yield Report(call, message, "remove the call")


def _reloads_sys(call: ast.Call) -> bool:
    return [qualified_name(given) for given in call.args] == ["sys"]


def _execfile(name: ast.Name, call: ast.Call, message: str) -> Outcomes:
    if not call.args or isinstance(call.args[0], ast.Starred):
        yield Report(call, message, "read the file and pass its text to `exec`")
        return
    read = replace(call.args[0], "$pathlib.Path({path}).read_bytes()", path=call.args[0])
    yield Fix(call, message, replace(name, "$builtins.exec"), read)
