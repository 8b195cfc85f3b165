"""Take NumPy's functions from its public modules.

NumPy 2 made the modules in which its functions are defined private. Editors often added imports
from them, which now stop the whole file, even where the name is never used.

```diff
-from numpy.lib.arraysetops import unique
+from numpy import unique
```

A name that NumPy no longer has at all is reported, or its import goes if nothing uses it. An import
of `*` is reported too, since all of `numpy` would hide builtins such as `sum`. `numpy.core` only
warns, and stays.
"""

import ast

from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.analysis.readers import is_taken
from torchmigrate.analysis.syntax import last_name, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import Moves
from torchmigrate.plan import Effect
from torchmigrate.rewriting import remove_import

codemod = Codemod(__name__, __doc__, Effect.CRASH)

OF_LIB = words("""
    arraypad arraysetops function_base histograms index_tricks nanfunctions polynomial shape_base
    twodim_base type_check ufunclike
""")
MODULES = {
    **{f"numpy.lib.{name}": "numpy" for name in sorted(OF_LIB)},
    "numpy.fft.helper": "numpy.fft",
    "numpy.linalg.linalg": "numpy.linalg",
}
# These modules are still there, with other members.
MEMBERS = {
    "numpy.lib.npyio": "load loadtxt genfromtxt save savetxt savez savez_compressed",
    "numpy.lib.stride_tricks": "broadcast_to broadcast_arrays",
    "numpy.lib.utils": "info",
}
ROWS = MODULES | {
    f"{module}.{name}": f"numpy.{name}"
    for module, names in MEMBERS.items()
    for name in names.split()
}
GONE = words("* RankWarning add_newdoc asfarray asscalar disp get_array_wrap in1d msort trapz")


def _has_no_public_equal(node: ast.AST) -> bool:
    """For an import, or for a module's name before one of its members."""
    member = node.name if isinstance(node, ast.alias) else last_name(parent(node)) or ""
    return member in GONE or member.startswith("_")


Moves(codemod, ROWS, skip=lambda node: _has_no_public_equal(node) or is_excused(node)).subscribe()


@codemod.on_import(*MODULES)
def imported(alias: ast.alias) -> Outcomes:
    if _has_no_public_equal(alias) and not is_excused(alias):
        message = f"`{imported_name(alias)}` was removed"
        if alias.name == "*" or is_taken(alias):
            yield Report(alias, message, "import what is needed from `numpy`, by today's names")
        else:
            yield Fix(alias, message, remove_import(alias))


@codemod.on_reference(*MODULES)
def spelled_out(module: ast.expr) -> Outcomes:
    if _has_no_public_equal(module) and not is_excused(module):
        name = qualified_name(parent(module))
        yield Report(module, f"`{name}` was removed", "see NumPy's migration guide")
