"""Keep one element of a Variable a vector.

Before PyTorch 0.4 every Variable had a dimension, so one word of a sentence, one label or a loss
was a vector of length one. It now has none: an embedding of it lacks the batch's dimension, a loss
refuses it as a target, and it has no size and cannot be looped over.

```diff
-    word = embedding(words[0, step])
+    word = embedding(torch.atleast_1d(words[0, step]))
```

That changes nothing where the index leaves a dimension. An embedding that is reshaped at once
stays, and so does anything else that is not seen to have lost its last dimension.
"""

import ast

from torchmigrate.analysis.constructors import runs_of
from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.kinds import UNKNOWN
from torchmigrate.analysis.names import is_passed_to, qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    argument,
    comma_separated,
    literal,
    method_called_on,
    method_name,
    parent,
    receiver,
)
from torchmigrate.analysis.values import is_tensor, scalar_types, tensor_ranks, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="1.7",
    applies=lambda project: bool(project.written_before("0.4")),
)

INDICES_AT = {
    "torch.nn.Embedding": (0, "input"),
    "torch.nn.NLLLoss": (1, "target"),
    "torch.nn.CrossEntropyLoss": (1, "target"),
    "torch.nn.functional.nll_loss": (1, "target"),
    "torch.nn.functional.cross_entropy": (1, "target"),
}


@codemod.on_reference(*INDICES_AT)
def taker_of_indices(reference: ast.expr) -> Outcomes:
    name = str(qualified_name(reference))
    for call in runs_of(reference):
        indices = argument(call, *INDICES_AT[name])
        is_reshaped = method_name(method_called_on(call)) in ("view", "squeeze")
        if indices and not is_reshaped and _may_be_element(indices):
            yield _as_vector(indices)


@codemod.on_method("size", "unsqueeze")
def dimension(call: ast.Call) -> Outcomes:
    needed = 0 if method_name(call) == "size" else 1
    if literal(argument(call, 0, "dim")) == needed and _ranks(receiver(call)) == {0}:
        yield _as_vector(receiver(call))


@codemod.on_attribute("data")
def contents(data: ast.Attribute) -> Outcomes:
    """As in `list(loss.data)` and `for value in loss.data.cpu().numpy()`."""
    whole: ast.AST = data
    while method_name(call := method_called_on(whole)) in ("cpu", "numpy", "tolist") and call:
        whole = call
    while isinstance(above := parent(whole), ast.BinOp):
        whole = above
    is_looped_over = getattr(above, "iter", None) is whole
    is_listed = is_passed_to(whole, "builtins.list", "builtins.len", "builtins.enumerate")
    if (is_looped_over or is_listed) and 0 in _ranks(data):
        yield _as_vector(data)


def _as_vector(element: ast.expr) -> Fix:
    edit = replace(element, "$torch.atleast_1d({it})", it=element)
    return Fix(element, "one element of a Variable no longer has a dimension", edit)


def _ranks(node: ast.expr) -> set[int | None]:
    is_mended = isinstance(node, ast.Call) and qualified_name(node.func) == "torch.atleast_1d"
    return set() if is_mended else tensor_ranks(node)


def _may_be_element(node: ast.expr) -> bool:
    ranks = _ranks(node)
    if 0 in ranks or not ranks <= {None}:
        return 0 in ranks
    held = origins(node) if isinstance(node, ast.Name) else None
    return any(
        (is_tensor(whole) if path == (None,) else not path and _takes_position(whole))
        for whole, path in held or [Part(node)]
    )


def _takes_position(node: ast.AST | None) -> bool:
    """`words[0, 1]`, or `words[step]`. A lone number may as well pick from a tuple."""
    if not isinstance(node, ast.Subscript):
        return False
    indices = comma_separated(node.slice)
    if not all(scalar_types(index) == {"int"} for index in indices):
        return False
    is_varying = not isinstance(node.slice, ast.Constant)
    return is_tensor(node.value) or (is_varying and value_of(node.value) == UNKNOWN)
