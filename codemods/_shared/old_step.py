"""An optimiser's `step` and `zero_grad` as they were, and the calls that an earlier run wrote."""

import ast

from torchmigrate.analysis.syntax import call_of
from torchmigrate.rewriting import Helper
from torchmigrate.sources.source import Source

STEP = Helper(
    "step_unnoticed",
    '''
def step_unnoticed(optimizer):
    """A step as before PyTorch 1.5: older graphs go on, and use the new weights."""
    groups, state = optimizer.param_groups, optimizer.state
    originals = [group["params"] for group in groups]
    aliases = {weight: weight.data for weights in originals for weight in weights}
    for weight, alias in aliases.items():
        alias.grad = weight.grad
        if weight in state:
            state[alias] = state.pop(weight)
    for group in groups:
        group["params"] = [aliases[weight] for weight in group["params"]]
    optimizer.step()
    for group, weights in zip(groups, originals):
        group["params"] = weights
    for weight, alias in aliases.items():
        if alias in state:
            state[weight] = state.pop(alias)
''',
    imports=(),
)
ZERO_GRADIENTS = Helper(
    "zero_gradients_of",
    '''
def zero_gradients_of(owner):
    """`zero_grad()` that leaves zeros, also for a wrapper that lacks torch's option."""
    has_option = "set_to_none" in inspect.signature(owner.zero_grad).parameters
    return owner.zero_grad(set_to_none=False) if has_option else owner.zero_grad()
''',
    ("inspect",),
)


def calls_to(helper: Helper, source: Source) -> list[ast.Call]:
    """The optimiser is the first argument of each."""
    calls = map(call_of, source.index.names.get(helper.name, ()))
    return [call for call in calls if call and call.args]
