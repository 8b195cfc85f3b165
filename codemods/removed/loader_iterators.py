"""Use data loaders' iterators through `next` and `iter`.

PyTorch 1.13 removed the `next` method that these iterators kept for Python 2. The class
`_DataLoaderIter` went in 1.2.

```diff
-images, labels = batches.next()
+images, labels = next(batches)
```

Generators and Python's own iterators, which lost `next` in Python 3, are rewritten too. A class's
own `next` method stays. A subclass of `_DataLoaderIter` is reported, since the loader's insides
have been rewritten.
"""

import ast

from torchmigrate.analysis.classes import defines_method, find_method
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Instance, some
from torchmigrate.analysis.names import canonical, qualified_name
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    literal,
    method_name,
    project_of,
    receiver,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import is_taken
from torchmigrate.plan import Effect
from torchmigrate.rewriting import remove_import, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

LOADER = "torch.utils.data.dataloader"
CLASSES = (f"{LOADER}._DataLoaderIter", f"{LOADER}.DataLoaderIter")
PYTHON_ITERATORS = {
    "builtins.enumerate", "builtins.reversed", "builtins.open", "builtins.zip", "builtins.map",
    "csv.reader", "csv.DictReader", "os.walk", "glob.iglob", "re.finditer", "io.open", "gzip.open",
}  # fmt: skip
GONE = "`_DataLoaderIter` was removed"


@codemod.on_method("next")
def next_method(call: ast.Call) -> Outcomes:
    if not call.args and not call.keywords and _is_iterator(receiver(call)):
        edit = replace(call, "$builtins.next({iterator})", iterator=receiver(call))
        yield Fix(call, "iterators no longer have a `next` method", edit)


def _is_iterator(node: ast.expr) -> bool:
    project = project_of(node)
    made = [part for part in producers(node) if part.path or literal(part.node) is not None]
    seen = [part for part in made if part.node]
    if not all(not path and _makes_iterator(maker) for maker, path in seen):
        return False
    if seen and len(seen) == len(made):
        return not is_for_other_releases(node)
    is_old_loader = project.written_before("1.13") and project.mentions("DataLoader")
    return bool(seen or is_old_loader) and not defines_method(project, "next")


def _makes_iterator(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call):
        # A generator function stands for the generators that it makes.
        return isinstance(node, ast.GeneratorExp | ast.FunctionDef)
    name = qualified_name(node.func)
    if name and (name in PYTHON_ITERATORS or name.startswith("itertools.")):
        return True
    if method_name(node) in ("iteritems", "iterkeys", "itervalues"):
        return True
    if method_name(node) == "__iter__":
        iterable = receiver(node)
    elif name in ("builtins.iter", *map(canonical, CLASSES)) and node.args:
        iterable = node.args[0]
    else:
        return False
    return not any(find_method(own.node, "next") for own in some(value_of(iterable), Instance))


@codemod.on_reference(*map(canonical, CLASSES))
def iterator_class(node: ast.expr) -> Outcomes:
    call, test = call_of(node), call_given(node)
    if is_for_other_releases(node):
        return
    if call and len(call.args) == 1:
        # `iter(loader)` would call itself in a loader's own `__iter__`.
        yield Fix(node, GONE, replace(call, "{loader}._get_iterator()", loader=call.args[0]))
    elif test and qualified_name(test.func) == "builtins.isinstance":
        yield Fix(node, GONE, replace(node, f"${LOADER}._BaseDataLoaderIter"))
    else:
        yield Report(node, GONE, "wrap `iter(loader)`, or give the loader a `collate_fn`")


@codemod.on_import(*CLASSES)
def unused_import(alias: ast.alias) -> Outcomes:
    if not is_taken(alias) and not is_for_other_releases(alias):
        yield Fix(alias, GONE, remove_import(alias))
