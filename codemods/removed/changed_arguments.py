"""Spell out lost defaults and rename lost keywords.

`linspace` and `logspace` made 100 points unless told otherwise, until PyTorch 1.11.
`torch.multinomial` drew one sample until 0.4. Some keywords and methods were renamed, such as
the `means` of `torch.normal` and `masked_copy_`. `x.index(i)` was `x[i]` until 1.0. A tensor's
methods took `out`, as the functions still do.

```diff
-grid = torch.linspace(-1, 1)
+grid = torch.linspace(-1, 1, steps=100)
```

`gradcheck` took its tolerances by position. Calls that unpack their arguments stay as they are.
"""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    argument,
    keyword,
    method_name,
    parent,
    project_of,
    receiver,
    text_of,
    unpacks_arguments,
)
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.tensors.plain import was_plain_tensor
from torchmigrate.analysis.values import is_tensor
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

DEFAULTS = {
    "torch.linspace": (2, "steps", "100"),
    "torch.logspace": (2, "steps", "100"),
    "torch.multinomial": (1, "num_samples", "1"),
}
KEYWORDS = {
    "torch.normal": ("means", "mean"),
    "torch.cat": ("seq", "tensors"),
    "torch.chunk": ("num_chunks", "chunks"),
    "torch.split": ("split_size", "split_size_or_sections"),
    "torch.stack": ("sequence", "tensors"),
    "torch.nn.ParameterList": ("parameters", "values"),
    "torch.autograd.gradcheck": ("check_sparse_nnz", "masked"),
}
BY_KEYWORD_ONLY = {
    "torch.autograd.gradcheck": (2, ("eps", "atol", "rtol", "raise_exception")),
    "torch.autograd.gradgradcheck": (3, ("eps", "atol", "rtol")),
}
METHOD_KEYWORDS = {
    "chunk": ("num_chunks", "chunks"),
    **dict.fromkeys(("scatter", "scatter_add"), ("source", "src")),
    **dict.fromkeys(("index_add", "index_copy", "masked_scatter"), ("tensor", "source")),
}
METHODS = {"masked_copy": "masked_scatter", "masked_copy_": "masked_scatter_"}


@codemod.on_call(*DEFAULTS)
def lost_default(call: ast.Call) -> Outcomes:
    index, name, default = DEFAULTS[str(qualified_name(call.func))]
    if not argument(call, index, name) and not unpacks_arguments(call):
        edit = change_call(call, keywords={name: default})
        yield Fix(call, f"`{name}` no longer defaults to {default}", edit)


@codemod.on_call(*KEYWORDS)
def lost_keyword(call: ast.Call) -> Outcomes:
    old, new = KEYWORDS[str(qualified_name(call.func))]
    if keyword(call, old) and not is_for_other_releases(call):
        yield Fix(call, f"`{old}` is now `{new}`", change_call(call, rename={old: new}))


@codemod.on_call(*BY_KEYWORD_ONLY)
def lost_position(call: ast.Call) -> Outcomes:
    first, names = BY_KEYWORD_ONLY[str(qualified_name(call.func))]
    later = call.args[first:]
    if 0 < len(later) <= len(names) and not unpacks_arguments(call):
        edit = change_call(call, drop=later, keywords=dict(zip(names, later, strict=False)))
        yield Fix(call, f"`{names[0]}` and what follows it now need keywords", edit)


@codemod.on_call("torch.utils.data.TensorDataset")
def named_tensors(call: ast.Call) -> Outcomes:
    named = [given for name in ("data_tensor", "target_tensor") if (given := keyword(call, name))]
    if named and not is_for_other_releases(call):
        edit = change_call(call, drop=named, append=[given.value for given in named])
        yield Fix(call, "`TensorDataset` now takes its tensors by position", edit)


@codemod.on_method(*METHOD_KEYWORDS)
def lost_method_keyword(call: ast.Call) -> Outcomes:
    old, new = METHOD_KEYWORDS[str(method_name(call))]
    is_given = keyword(call, old) and is_tensor_method(call, if_unknown=True)
    if is_given and not is_for_other_releases(call):
        yield Fix(call, f"`{old}` is now `{new}`", change_call(call, rename={old: new}))


@codemod.on_method(*METHODS)
def lost_method(call: ast.Call) -> Outcomes:
    assert isinstance(call.func, ast.Attribute)
    old = call.func.attr
    if is_tensor_method(call, if_unknown=True) and not is_for_other_releases(call):
        yield Fix(call, f"`{old}` was removed", rename_attribute(call.func, METHODS[old]))


@codemod.on_method("index")
def indexing(call: ast.Call) -> Outcomes:
    if len(call.args) != 1 or call.keywords or unpacks_arguments(call):
        return
    if is_tensor(receiver(call)) and not is_for_other_releases(call):
        [index] = call.args
        alone = index.elts[0] if isinstance(index, ast.Tuple) and len(index.elts) == 1 else index
        edit = replace(call, "{tensor}[{index}]", tensor=receiver(call), index=alone)
        yield Fix(call, "a tensor's `index` no longer takes indices alone", edit)


@codemod.on_keyword("out")
def method_with_out(given: ast.keyword) -> Outcomes:
    call = parent(given)
    if not isinstance(call, ast.Call) or not method_name(call) or qualified_name(call.func):
        return
    if project_of(call).written_before("0.4") and _is_of_tensor(call):
        rest = [*call.args, *call.keywords]
        template = f"$torch.{method_name(call)}({{tensor}}, {{rest}})"
        edit = replace(call, template, tensor=receiver(call), rest=rest)
        yield Fix(call, "a tensor's methods no longer take `out`", edit)


def _is_of_tensor(call: ast.Call) -> bool:
    """An array's methods still take `out`, but its `data` is a bare buffer."""
    owner = receiver(call)
    is_data = was_plain_tensor(owner) and "self.data" not in text_of(owner)
    return is_tensor(owner) or (is_data and is_tensor_method(call, if_unknown=True))
