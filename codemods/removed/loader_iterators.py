"""Use data loaders' iterators through `next` and `iter`.

PyTorch 1.13 removed the `next` method that these iterators kept for Python 2. The class
`_DataLoaderIter` went in 1.2.

```diff
-images, labels = batches.next()
+images, labels = next(batches)
```

Generators and Python's own iterators, which lost `next` in Python 3, are rewritten too. A class's
own `next` method stays. A subclass of `_DataLoaderIter` is reported, since the loader's insides
have been rewritten. A loader's `dataset` can no longer be assigned, so it is set past that check.
"""

import ast

from torchmigrate.analysis.classes import class_of_self, defines_method, derives_from, find_method
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Instance, Made, only, some
from torchmigrate.analysis.loaders import LOADER
from torchmigrate.analysis.names import canonical, qualified_name, type_test_of
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    call_of,
    calls_under,
    literal,
    method_name,
    parent,
    project_of,
    receiver,
    statement_of,
    statements_before,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import unused_import
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MODULE = "torch.utils.data.dataloader"
CLASSES = (f"{MODULE}._DataLoaderIter", f"{MODULE}.DataLoaderIter")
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
    call = call_of(node)
    if is_for_other_releases(node):
        return
    if call and len(call.args) == 1:
        # `iter(loader)` would call itself in a loader's own `__iter__`.
        yield Fix(node, GONE, replace(call, "{loader}._get_iterator()", loader=call.args[0]))
    elif type_test_of(node):
        yield Fix(node, GONE, replace(node, f"${MODULE}._BaseDataLoaderIter"))
    else:
        yield Report(node, GONE, "wrap `iter(loader)`, or give the loader a `collate_fn`")


@codemod.on_attribute("dataset")
def swapped(dataset: ast.Attribute) -> Outcomes:
    statement, loader = parent(dataset), dataset.value
    if not isinstance(statement, ast.Assign) or statement.targets != [dataset]:
        return
    if project_of(dataset).written_before("1.12") and _is_finished_loader(loader):
        edit = replace(dataset, '$builtins.vars({loader})["dataset"]', loader=loader)
        yield Fix(dataset, "a loader's `dataset` can no longer be assigned", edit)


def _is_finished_loader(node: ast.expr) -> bool:
    """A subclass may set what it likes until it has run the loader's own constructor."""
    if cls := class_of_self(node):
        earlier = calls_under(*statements_before(statement_of(node)))
        return derives_from(cls, LOADER) and "__init__" in map(method_name, earlier)
    made = only(value_of(node), Made)
    return bool(made) and all(each.name == LOADER for each in made)


@codemod.on_import(*CLASSES)
def imported(alias: ast.alias) -> Outcomes:
    return unused_import(alias, GONE)
