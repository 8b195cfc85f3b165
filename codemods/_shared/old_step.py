"""An optimiser's step as it was before PyTorch 1.5."""

from torchmigrate.rewriting import Helper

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
