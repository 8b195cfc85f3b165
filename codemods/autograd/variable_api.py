"""Update what went when Variable and Tensor became one class.

Several spellings of the old autograd raise today.

```diff
-loss.backward(retain_variables=True)
+loss.backward(retain_graph=True)
```

Also covered: `.creator`, `torch.autograd.variable`, `backward(variables=...)` and `multinomial`
with no count. `Variable(x)` and `isinstance(x, Variable)` still work, and stay. `reinforce` and
`previous_functions` have no equal, and are reported.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.kinds import UNKNOWN, Tensor, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import is_read, parent, project_of, receiver
from torchmigrate.analysis.tensors.gradients import is_differentiating
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

KEYWORDS = {"retain_variables": "retain_graph", "variables": "tensors"}


def _may_be_variable(node: ast.expr) -> bool:
    """In code from before the merge, these names are telling enough."""
    value = value_of(node)
    is_old = bool(project_of(node).written_before("0.4"))
    return bool(some(value, Tensor)) or (value >= UNKNOWN and is_old)


@codemod.on_keyword(*KEYWORDS)
def renamed_keyword(given: ast.keyword) -> Outcomes:
    call, old = parent(given), str(given.arg)
    if isinstance(call, ast.Call) and is_differentiating(call):
        if old == "variables" and not qualified_name(call.func):
            return
        declared = [node for site in sites(call) for node in ast.walk(site.function.args)]
        if not any(isinstance(node, ast.arg) and node.arg == old for node in declared):
            new = KEYWORDS[old]
            yield Fix(given, f"`{old}` is now `{new}`", change_call(call, rename={old: new}))


@codemod.on_call("torch.autograd.variable")
def factory(call: ast.Call) -> Outcomes:
    yield Fix(call, "`torch.autograd.variable` is gone", replace(call.func, "$torch.tensor"))


@codemod.on_attribute("creator")
def creator(attribute: ast.Attribute) -> Outcomes:
    if is_read(attribute) and some(value_of(attribute.value), Tensor):
        yield Fix(attribute, "`creator` is now `grad_fn`", rename_attribute(attribute, "grad_fn"))


@codemod.on_attribute("previous_functions")
def previous_functions(attribute: ast.Attribute) -> Outcomes:
    if is_read(attribute) and _may_be_variable(attribute.value):
        remedy = "use `next_functions`, whose leaves hold their tensor in `.variable`"
        yield Report(attribute, "`previous_functions` is gone", remedy)


@codemod.on_method("multinomial")
def one_sample(call: ast.Call) -> Outcomes:
    if not call.args and not call.keywords and not sites(call):
        yield Fix(call, "`multinomial` no longer defaults to one", change_call(call, append=["1"]))


@codemod.on_method("reinforce")
def reinforce(call: ast.Call) -> Outcomes:
    if not sites(call) and _may_be_variable(receiver(call)):
        remedy = "sample from `torch.distributions` and minimise `-log_prob(action) * reward`"
        yield Report(call, "PyTorch 0.3 removed `reinforce`", remedy)
