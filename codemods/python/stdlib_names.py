"""Replace names that left Python's standard library.

The abstract classes of `collections`, `fractions.gcd`, `time.clock`, `itertools.izip`,
`string.join`, `sys.maxint` and the `imp` module went between Python 3.0 and 3.12.

```diff
-from collections import Iterable, OrderedDict
+from collections import OrderedDict
+from collections.abc import Iterable
```

Uses behind a version test or a fallback stay. `math.gcd` is never negative, where `fractions.gcd`
took the sign of its second argument. The rest of `imp` is reported.
"""

import ast

from torchmigrate.analysis.python_guards import has_alternative, is_excused
from torchmigrate.analysis.readers import is_reexported, readers
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, remove_import

codemod = Codemod(__name__, __doc__, Effect.CRASH)

LOAD_SOURCE = Helper(
    "load_source_file",
    '''
def load_source_file(name, pathname):
    """Run a Python file as the module `name`."""
    loader = importlib.machinery.SourceFileLoader(name, pathname)
    spec = importlib.util.spec_from_file_location(name, pathname, loader=loader)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
''',
    ("importlib.machinery", "importlib.util", "sys"),
)
JOIN = Helper(
    "join_words",
    '''
def join_words(words, sep=" "):
    """The removed `string.join`."""
    return sep.join(words)
''',
    (),
)
OF_STRINGS = ("count", "find", "lower", "lstrip", "replace", "rstrip", "split", "strip", "upper")
ABSTRACT = (
    "Awaitable", "Callable", "Collection", "Container", "Coroutine", "Generator", "Hashable",
    "ItemsView", "Iterable", "Iterator", "KeysView", "Mapping", "MappingView", "MutableMapping",
    "MutableSequence", "MutableSet", "Reversible", "Sequence", "Set", "Sized", "ValuesView",
)  # fmt: skip
TYPES = {
    "Boolean": "bool", "Class": "type", "Dict": "dict", "Dictionary": "dict", "Float": "float",
    "Int": "int", "List": "list", "Long": "int", "Slice": "slice", "String": "str",
    "Tuple": "tuple", "Type": "type", "Unicode": "str",
}  # fmt: skip
ROWS: dict[str, Successor] = {
    **{f"collections.{name}": f"collections.abc.{name}" for name in ABSTRACT},
    **{f"types.{name}Type": Code(f"$builtins.{new}") for name, new in TYPES.items()},
    **{f"itertools.i{name}": Code(f"$builtins.{name}") for name in ("zip", "map", "filter")},
    **{f"string.{name}": f"string.ascii_{name}" for name in ("letters", "lowercase", "uppercase")},
    "base64.decodestring": "base64.decodebytes",
    "base64.encodestring": "base64.encodebytes",
    "configparser.SafeConfigParser": "configparser.ConfigParser",
    "fractions.gcd": "math.gcd",
    "imp.load_source": LOAD_SOURCE,
    "imp.new_module": Code("$types.ModuleType"),
    "imp.reload": "importlib.reload",
    "itertools.ifilterfalse": "itertools.filterfalse",
    "itertools.izip_longest": "itertools.zip_longest",
    "os.getcwdu": "os.getcwd",
    "string.atof": Code("$builtins.float"),
    "string.atoi": Code("$builtins.int"),
    **{f"string.{name}": Code(f"$builtins.str.{name}") for name in OF_STRINGS},
    "string.join": JOIN,
    "string.maketrans": Code("$builtins.str.maketrans"),
    "sys.maxint": "sys.maxsize",
    "time.clock": "time.perf_counter",
    "types.StringTypes": Code("($builtins.str,)"),
}

Moves(codemod, ROWS, skip=is_excused).subscribe()


@codemod.on_import("imp")
def unused_imp(alias: ast.alias) -> Outcomes:
    is_unused = alias.name == "imp" and not readers(alias) and not is_reexported(alias)
    if is_unused and not is_excused(alias):
        yield Fix(alias, "Python 3.12 removed `imp`", remove_import(alias))


@codemod.on_reference("imp.find_module", "imp.load_module", "imp.load_dynamic", "imp.load_compiled")
def rest_of_imp(node: ast.expr) -> Outcomes:
    if not has_alternative(node):
        yield Report(node, "Python 3.12 removed `imp`", "use `importlib.util`")
