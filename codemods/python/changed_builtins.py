"""Keep what `round`, `filter`, `map` and `translate` did in Python 2.

`round` gave a float and rounded halves away from zero, where it now rounds them to an even
integer. `filter` of a string gave a string, `map(None, ...)` paired its arguments, and `translate`
took characters to delete.

```diff
-digits = filter(str.isdigit, 'epoch12')
+digits = ''.join(filter(str.isdigit, 'epoch12'))
```

`round` with a number of digits stays: it differs only where the float is exactly halfway.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.dialect import is_python_2, never_ran_on_python_3
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import last_name, literal, source_of, unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, replace

from ._builtins import filtered_type
from ._sizes import is_size

codemod = Codemod(__name__, __doc__, Effect.CRASH)

ROUND = Helper(
    "round_half_away",
    '''
def round_half_away(number):
    """The nearest whole number as a float, with halves rounded away from zero."""
    fraction, whole = math.modf(number)
    return whole + math.copysign(abs(fraction) >= 0.5, number)
''',
    ("math",),
)


@codemod.on_call("builtins.round")
def rounding(call: ast.Call) -> Outcomes:
    if len(call.args) + len(call.keywords) != 1 or not never_ran_on_python_3(source_of(call)):
        return
    # A float was no size, so such a line was written for Python 3.
    if not is_size(call):
        edit = replace(call.func, "{helper}", helper=ROUND)
        yield Fix(call, "`round` now rounds halves to even integers", edit, effect=Effect.SILENT)


@codemod.on_call("builtins.filter")
def filtering(call: ast.Call) -> Outcomes:
    if kind := filtered_type(call):
        template = '"".join({call})' if kind == "str" else "$builtins.tuple({call})"
        yield Fix(call, f"`filter` no longer gives a {kind}", replace(call, template, call=call))


@codemod.on_call("builtins.map")
def pairing(call: ast.Call) -> Outcomes:
    if len(call.args) > 1 and literal(call.args[0]) is None:
        is_single = len(call.args) == 2 and not unpacks_arguments(call)
        function = "$builtins.iter" if is_single else "$itertools.zip_longest"
        edit = replace(call, f"{function}({{columns}})", columns=call.args[1:])
        yield Fix(call, "`map` no longer takes None for a function", edit)


@codemod.on_method("translate")
def deleting(call: ast.Call) -> Outcomes:
    if len(call.args) != 2 or not is_python_2(source_of(call)) or not _is_table(call.args[0]):
        return
    if not has_alternative(call) and not sites(call):
        table, deleted = call.args
        template = '$builtins.str.maketrans("", "", {deleted})'
        if literal(table) is not None:
            template = "{**{table}, **" + template + "}"
        new = Code(template, table=table, deleted=deleted)
        edit = replace(call, "{method}({table})", method=call.func, table=new)
        yield Fix(call, "`translate` no longer takes characters to delete", edit)


def _is_table(node: ast.expr) -> bool:
    return literal(node) is None or all(
        isinstance(made, ast.Call) and last_name(made.func) == "maketrans"
        for made, _ in producers(node)
    )
