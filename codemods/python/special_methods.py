"""Give classes Python 3's names for their special methods.

Python 3 calls `__next__`, `__bool__` and `__truediv__` where Python 2 called `next`,
`__nonzero__` and `__div__`. Loops and division fail, and an object is silently always true.

```diff
         return self.left
+
+    __next__ = next
```

The old names stay, for code that calls them. `__cmp__` gets the comparisons that call it, and a
class with `__eq__` keeps its hash. `__metaclass__`, which Python 3 ignores, is reported.
"""

import ast

from torchmigrate.analysis.classes import family, library_bases, members, own_members
from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.syntax import last_name, parameters, parent, returned, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import insert_after

codemod = Codemod(__name__, __doc__, Effect.CRASH)

NEW_NAMES = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
}
# Python 2 also took an integer from `__nonzero__`.
TRUTH = "\ndef __bool__(self):\n    return $builtins.bool(self.__nonzero__())"
COMPARISONS = {"eq": "==", "lt": "<", "le": "<="}
COMPARISON = "\ndef __{}__(self, other):\n    return self.__cmp__(other) {} 0"
HASH = "\n__hash__ = $builtins.object.__hash__"


@codemod.on_node(ast.Module)
def methods(module: ast.Module) -> Outcomes:
    source = source_of(module)
    for name in (*NEW_NAMES, "__cmp__", "__eq__"):
        for method in source.index.declarations.get(name, ()):
            if isinstance(method, ast.FunctionDef) and isinstance(
                cls := parent(method), ast.ClassDef
            ):
                yield from _method(method, cls)
    for stored in source.index.names.get("__metaclass__", ()):
        statement = parent(stored)
        if isinstance(statement, ast.Assign) and _is_ignored_metaclass(statement):
            remedy = "pass it as `metaclass=` among the class's bases"
            yield Report(stored, "Python 3 ignores `__metaclass__`", remedy, Effect.SILENT)


def _method(method: ast.FunctionDef, cls: ast.ClassDef) -> Outcomes:
    old = method.name
    if old == "__cmp__":
        missing = [name for name in COMPARISONS if not members(cls, f"__{name}__")]
        if "lt" in missing:
            added = [COMPARISON.format(name, COMPARISONS[name]) for name in missing]
            added += [HASH] if "eq" in missing and not members(cls, "__hash__") else []
            yield Fix(method, "Python 3 ignores `__cmp__`", insert_after(method, "\n".join(added)))
        return
    if old == "__eq__":
        if is_python_2(source_of(cls)) and cls.bases and _loses_hash(cls):
            message = "in Python 3, a class with `__eq__` has no hash"
            yield Fix(method, message, insert_after(method, HASH))
        return
    new = NEW_NAMES[old]
    # An inherited `def` passes the call on, but an inherited alias is the base's own method.
    is_inherited = any(isinstance(found, ast.FunctionDef) for found in members(cls, new))
    if own_members(cls, new) or is_inherited or (old == "next" and not _iterates(method, cls)):
        return
    message = f"Python 3 calls `{new}`, not `{old}`"
    if old == "__nonzero__":
        yield Fix(method, message, insert_after(method, TRUTH), effect=Effect.SILENT)
    else:
        yield Fix(method, message, insert_after(method, f"\n{new} = {old}"))


def _loses_hash(cls: ast.ClassDef) -> bool:
    """Other bases than `object` may have had another hash, or none."""
    return not members(cls, "__hash__") and set(library_bases(cls)) <= {"builtins.object"}


def _iterates(method: ast.FunctionDef, cls: ast.ClassDef) -> bool:
    if len(parameters(method)) - len(method.args.defaults) > 1 or method.decorator_list:
        return False
    starts = [found for kin in family(cls) for found in own_members(kin, "__iter__")]
    return any(
        isinstance(result, ast.Name) and [result.id] == [it.arg for it in parameters(start)]
        for start in starts
        if isinstance(start, ast.FunctionDef)
        for result in returned(start)
    ) or (is_python_2(source_of(cls)) and "StopIteration" in map(last_name, ast.walk(method)))


def _is_ignored_metaclass(statement: ast.Assign) -> bool:
    """Without `ABCMeta`, a class only loses a check."""
    cls = parent(statement)
    if not isinstance(cls, ast.ClassDef) or cls.keywords or last_name(statement.value) == "ABCMeta":
        return False
    return is_python_2(source_of(cls))
