"""Keep in-place edits of views working.

Autograd now refuses two edits that it used to allow: writing into a part of a weight, and changing
one of the pieces that `chunk` or `split` gave.

```diff
-embedding.weight[0] = 0
+embedding.weight.data[0] = 0
-    keep, write = gates.chunk(2, 1)
+    keep, write = gates.unsafe_chunk(2, 1)
```

`unsafe_chunk` and `unsafe_split` are PyTorch's names for the old behaviour. Code under `no_grad`
stays. An edited weight used to stop being a leaf, so that no backward pass could reach it; now it
keeps training.
"""

import ast
import re

from torchmigrate.analysis.calls import callers, sites
from torchmigrate.analysis.kinds import UNKNOWN, Scalar, Tensor, only, some
from torchmigrate.analysis.names import qualified_name, readers
from torchmigrate.analysis.syntax import (
    enclosing_def,
    is_read,
    last_name,
    method_called_on,
    method_name,
    parameters,
    parent,
    source_of,
    statement_of,
    text_of,
)
from torchmigrate.analysis.tensors.gradients import cuts_history, is_without_grad
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_attribute, replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="1.7",
    applies=lambda project: project.may_predate("1.7"),
)

MAKES_WEIGHT = re.compile(r"Parameter|parameters|requires_grad|weight|bias")


def _is_edited(node: ast.AST) -> bool:
    above = parent(node)
    if isinstance(above, ast.Subscript) and above.value is node:
        return _is_edited(above)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return True
    name = method_name(method_called_on(node)) or ""
    is_in_place = name.endswith("_") and not name.endswith(("__", "requires_grad_"))
    return is_in_place or (isinstance(above, ast.AugAssign) and above.target is node)


def _records_graph(node: ast.AST) -> bool:
    function = enclosing_def(node)
    calls = [site.call for site in callers(function).sites] if function else []
    return not is_without_grad(node) and not (calls and all(map(is_without_grad, calls)))


@codemod.on_node(ast.Subscript)
def part_of_weight(part: ast.Subscript) -> Outcomes:
    whole = part.value
    if not isinstance(whole, ast.Name | ast.Attribute) or not _is_edited(part):
        return
    if not _is_named_like_weight(whole) or not only(value_of(whole), Tensor):
        return
    if (verdicts := weight_verdicts(whole)) and all(verdicts) and _records_graph(part):
        message = "a part of a leaf that requires a gradient can no longer be edited in place"
        yield Fix(part, message, replace(whole, "{weight}.data", weight=whole))


def _is_named_like_weight(whole: ast.Name | ast.Attribute) -> bool:
    """A cheap first test: a layer's own weight, or a name or parameter that this file gives one."""
    name = str(last_name(whole))
    index, function = source_of(whole).index, enclosing_def(whole)
    stores = [each for each in index.mentions(name) if not is_read(each)]
    if function and any(name == parameter.arg for parameter in parameters(function)):
        stores += index.mentions(function.name)
    return name.startswith(("weight", "bias")) or any(
        MAKES_WEIGHT.search(text_of(statement_of(store)).partition(":\n")[0]) for store in stores
    )


@codemod.on_attribute("chunk", "split")
def pieces(function: ast.Attribute) -> Outcomes:
    call = parent(function)
    statement = parent(call)
    if not isinstance(call, ast.Call) or not isinstance(statement, ast.Assign):
        return
    names = [node for node in ast.walk(statement.targets[0]) if isinstance(node, ast.Name)]
    uses = [use for name in names if not is_read(name) for use in readers(name)]
    if not isinstance(statement.targets[0], ast.Tuple) or not any(map(_is_edited, uses)):
        return
    is_function = qualified_name(function) in ("torch.chunk", "torch.split")
    whole = call.args[0] if is_function and call.args else function.value
    is_tensor = is_function or function.attr == "chunk" or some(value_of(whole), Tensor)
    sizes = value_of(call.args[is_function]) if len(call.args) > is_function else UNKNOWN
    if function.attr == "split" and not only(sizes, Scalar):
        return
    if is_tensor and not cuts_history(whole) and not sites(call) and _records_graph(call):
        message = f"the pieces of `{function.attr}` can no longer be edited in place"
        yield Fix(call, message, rename_attribute(function, f"unsafe_{function.attr}"))
