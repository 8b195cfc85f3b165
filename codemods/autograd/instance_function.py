"""Keep instance-style autograd Functions callable.

A `torch.autograd.Function` could have a constructor and ordinary methods, and be used as
`Fn(options)(x)`. Since PyTorch 1.5 that call raises. The class gets a small base class that runs
its methods through today's autograd, so its body and its callers stay as they are, including
scripts outside the repository.

```diff
-class ReverseGradient(Function):
+class ReverseGradient(LegacyFunction):
```

Calling `.forward` directly still bypasses `backward`. An instance that is called several times
keeps each call's saved values apart. Classes that are used through `.apply` work today and stay.
One that shares a base class with those is reported.

Two mistakes of old PyTorch are pointed out and not kept: it skipped `backward` where a result that
is a view was edited in place, and an instance that was called twice in one graph sent both
gradients to its last input.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.classes import find_method, self_parameter, subclasses
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.instances import constructions
from torchmigrate.analysis.kinds import UNKNOWN
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import qualified_name, references_in
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    is_inside,
    last_name,
    literal,
    parent,
    project_of,
    source_of,
)
from torchmigrate.analysis.tensors.memory import is_edited, views_returned
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._legacy_function import LEGACY_FUNCTION
from ._repeated_calls import repeats_in_graph

codemod = Codemod(__name__, __doc__, Effect.CRASH)

BASES = ("torch.autograd.Function", "torch.autograd.function.InplaceFunction")
LOOKUPS = words("__subclasses__ getattr globals vars eval")
MESSAGE = "since PyTorch 1.5, an instance of an autograd Function cannot be called"


@codemod.on_reference(*BASES)
def base_class(reference: ast.expr) -> Outcomes:
    for use in consumers(reference):
        if isinstance(root := parent(use), ast.ClassDef) and isinstance(use, ast.expr):
            yield from _derived(root, use)


def _derived(root: ast.ClassDef, base: ast.expr) -> Outcomes:
    family = [cls for cls in (root, *subclasses(root)) if find_method(cls, "forward")]
    legacy = [cls for cls in family if _is_instance_style(cls)]
    if legacy and any(map(_is_applied, family)):
        remedy = "give it static `forward` and `backward` methods, and call `.apply`"
        yield from (Report(cls.bases[0], MESSAGE, remedy) for cls in legacy)
    elif legacy:
        mentions = [base, *_base_methods(root, str(qualified_name(base)))]
        yield Fix(base, MESSAGE, *(replace(old, "{new}", new=LEGACY_FUNCTION) for old in mentions))
        for cls in legacy:
            yield from _old_mistakes(cls)


def _old_mistakes(cls: ast.ClassDef) -> Outcomes:
    """Where old PyTorch gave wrong gradients, which are now right."""
    for edited in _edited_views(cls):
        message = "editing this view in place used to skip the Function's `backward`"
        yield Report(edited, message, "expect other gradients, now that it runs", Effect.ADVICE)
    for made in filter(None, constructions(cls) if find_method(cls, "backward") else ()):
        if repeats_in_graph([*filter(None, map(call_of, consumers(made)))], made):
            message = "called twice in one graph, this instance sent all gradients to one input"
            remedy = "expect other gradients, now that each call gets its own"
            yield Report(made, message, remedy, Effect.ADVICE)


def _edited_views(cls: ast.ClassDef) -> list[ast.AST]:
    forward = find_method(cls, "forward")
    if not forward or not views_returned(forward):
        return []
    calls = filter(None, map(call_of, _instances(cls)))
    return [use for call in calls for use in consumers(call) if is_edited(use)]


def _is_instance_style(cls: ast.ClassDef) -> bool:
    forward = find_method(cls, "forward")
    instance = self_parameter(forward) if forward else None
    if not instance or _is_called_its_own_way(cls):
        return False
    if any(map(call_of, _instances(cls))):
        return True
    if _is_applied(cls) or not project_of(cls).may_predate("1.5"):
        return False
    if not constructions(cls) and _is_looked_up(cls):
        return False
    # With no call in sight, only the convention tells a forgotten `@staticmethod` from this style.
    return instance.arg != "ctx" or bool(find_method(cls, "__init__") or constructions(cls))


def _is_looked_up(cls: ast.ClassDef) -> bool:
    """Whether `.apply` is called on something found at run time, which may be this class."""
    project = project_of(cls)
    if find_method(cls, "__init__") or readers(cls):
        return False
    owners = (used.value for used in project.attributes_named("apply"))
    return any(
        value_of(owner) == UNKNOWN and any(_is_lookup(made) for made, _ in producers(owner))
        for owner in owners
    )


def _is_lookup(node: ast.AST | None) -> bool:
    return node is not None and not LOOKUPS.isdisjoint(map(last_name, ast.walk(node)))


def _is_called_its_own_way(cls: ast.ClassDef) -> bool:
    method = find_method(cls, "__call__")
    return method is not None and "__call__" not in map(last_name, ast.walk(method))


def _is_applied(cls: ast.ClassDef) -> bool:
    """Whether it is used in today's style."""
    forward = find_method(cls, "forward")
    if forward and not self_parameter(forward):
        return True
    uses = [*(use for mention in readers(cls) for use in consumers(mention)), *_instances(cls)]
    return any(_attribute_taken(use) == "apply" for use in uses)


def _attribute_taken(use: ast.AST) -> object:
    call = call_given(use)
    is_lookup = call and last_name(call.func) == "getattr"
    return literal(argument(call, 1)) if call and is_lookup else last_name(parent(use))


def _instances(cls: ast.ClassDef) -> list[ast.AST]:
    return [use for call in constructions(cls) if call for use in consumers(call)]


def _base_methods(root: ast.ClassDef, base: str) -> Iterator[ast.expr]:
    """`Function` in `Function.__init__(self)`."""
    for mention in references_in(source_of(root), base):
        if isinstance(parent(mention), ast.Attribute) and is_inside(mention, root):
            yield mention
