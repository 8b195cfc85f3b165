"""Allow `argparse.Namespace` in checkpoints that hold options.

Since PyTorch 2.6, `torch.load` refuses everything but tensors and plain Python data, because
unpickling other objects can run code. A `Namespace` only holds attributes, so allowing that one
class keeps the protection.

```diff
-checkpoint = torch.load(path, map_location='cpu')
+with torch.serialization.safe_globals([argparse.Namespace]):
+    checkpoint = torch.load(path, map_location='cpu')
```

A load is matched with the project's `torch.save` calls by the keys that it reads, or the names that
it loads into. One that needs other objects, such as a whole model or NumPy values, is reported:
`weights_only=False` is a decision about trust, and is never added.
"""

import ast
from collections.abc import Iterator, Sequence

from torchmigrate.analysis import flow
from torchmigrate.analysis.containers import added_later
from torchmigrate.analysis.kinds import Array, Instance, Kind, Made
from torchmigrate.analysis.library.layers import demands_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, is_call_of, references
from torchmigrate.analysis.parts import written_entries
from torchmigrate.analysis.syntax import (
    ancestors,
    argument,
    call_of,
    is_compound,
    is_read,
    keyword,
    literal,
    method_called_on,
    method_name,
    parent,
    project_of,
    source_of,
    statement_of,
    targets_of,
    unpacks_arguments,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import wrap_in
from torchmigrate.sources.project import Project

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="2.6",
    applies=lambda project: project.may_predate("2.6"),
)

_NAMESPACE = "`argparse.Namespace`"
_REMEDY = (
    "if you trust the file, pass `weights_only=False`; "
    "else allow its classes with `torch.serialization.safe_globals`"
)


@codemod.on_call("torch.load")
def load(call: ast.Call) -> Outcomes:
    if keyword(call, "weights_only") or unpacks_arguments(call) or _is_allowed(call):
        return
    refused = _refused_in(call)
    statement = statement_of(call)
    message = f"since PyTorch 2.6, `torch.load` refuses {', '.join(sorted(refused))}"
    if refused == {_NAMESPACE} and not is_compound(statement):
        header = "with $torch.serialization.safe_globals([$argparse.Namespace]):"
        yield Fix(call, message, wrap_in([statement], header))
    elif refused:
        yield Report(call, message, _REMEDY)


def _is_allowed(call: ast.Call) -> bool:
    blocks = (above for above in ancestors(call) if isinstance(above, ast.With))
    if any("safe_globals" in ast.unparse(item) for block in blocks for item in block.items):
        return True
    return project_of(call).mentions("add_safe_globals")


def _refused_in(call: ast.Call) -> frozenset[str]:
    uses = flow.consumers(call)
    entries = [above for above in map(parent, uses) if isinstance(above, ast.Subscript)]
    keys = {literal(entry.slice) for entry in entries if is_read(entry)}
    keys = {key for key in keys if isinstance(key, str)}
    nearby = _saves(project_of(call), source_of(call).district) if keys else ()
    saves = [save for save in nearby if keys <= save.keys()]
    saved = [held for save in saves for held in save.values()] or _saved_by_same_name(call)
    found = frozenset(name for held in saved for name in _refused(held))
    objects = [*uses, *(use for entry in entries if not saves for use in flow.consumers(entry))]
    is_model = any(map(demands_module, reachable(objects, _uses_once_moved)))
    return found | {"a whole model"} if is_model else found


def _saved_by_same_name(load: ast.Call) -> list[ast.expr]:
    """What the file saves as `[model, optimizer]`, if it loads into `model, optimizer`."""
    loaded = [list(map(ast.unparse, _fields(target))) for target in targets_of(parent(load))]
    saves = calls_in(source_of(load), "torch.save") if loaded else ()
    saved = (_fields(given) for call in saves if (given := argument(call, 0, "obj")))
    return [held for fields in saved if list(map(ast.unparse, fields)) in loaded for held in fields]


def _fields(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) else [node]


def _uses_once_moved(use: ast.AST) -> list[ast.AST]:
    call = method_called_on(use)
    return flow.consumers(call) if call and method_name(call) in ("cuda", "cpu", "to") else []


@memo
def _saves(project: Project, district: str) -> Sequence[dict[object, ast.expr]]:
    """The entries of each dict that the project saves."""
    calls = filter(None, map(call_of, references(project, "torch.save", district)))
    saved = filter(None, (argument(call, 0, "obj") for call in calls))
    plain = (node for node in saved if method_name(node) != "state_dict")
    makers = (maker for node in plain for maker, path in flow.producers(node) if maker and not path)
    return [entries for maker in makers if (entries := _entries(maker))]


def _entries(maker: ast.AST) -> dict[object, ast.expr]:
    if not isinstance(maker, ast.Dict) and not is_call_of(maker, "builtins.dict"):
        return {}
    entries = written_entries(maker)
    for added, path in added_later(maker):
        if path or not isinstance(added, ast.expr):
            continue
        targets = targets_of(parent(added))
        entries |= {literal(each.slice): added for each in targets if type(each) is ast.Subscript}
    return entries


def _refused(held: ast.expr) -> Iterator[str]:
    if isinstance(held, ast.Dict):
        yield from (name for inner in held.values for name in _refused(inner))
    elif method_name(held) != "state_dict":
        yield from filter(None, map(_name_if_refused, value_of(held)))


def _name_if_refused(kind: Kind) -> str | None:
    if isinstance(kind, Instance):
        return f"`{kind.node.name}`"
    if isinstance(kind, Made):
        is_allowed = kind.name in ("torch.device", "torch.Size", "collections.Counter")
        return None if is_allowed or "Mock" in kind.name else f"`{kind.name}`"
    return "NumPy values" if isinstance(kind, Array) else None
