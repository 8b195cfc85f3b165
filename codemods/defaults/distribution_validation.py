"""Keep distributions from checking their arguments.

Since PyTorch 1.8, a distribution checks its parameters and the values given to `log_prob`. Code
that scored grey pixels under a `Bernoulli`, or let a scale reach zero, now raises a `ValueError`.

```diff
-pixels = Bernoulli(probs)
+pixels = Bernoulli(probs, validate_args=False)
```

A `Categorical` of logits or of a softmax stays, as does a `Normal` whose scale is plainly
positive, and a draw from a `Uniform` between two numbers. So does a project
that sets the default itself.
"""

import ast

from torchmigrate.analysis.constructors import calls_of
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import Scalar, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    keyword,
    last_name,
    literal,
    method_called_on,
    method_name,
    unpacked_dicts,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect

from ._keywords import spell_out

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="0.4",
    only_before="1.8",
    applies=lambda project: not project.mentions("set_default_validate_args"),
)

# Each class's module, and the position of `validate_args`.
CLASSES = {
    "Bernoulli": ("bernoulli", 2),
    "Beta": ("beta", 2),
    "Binomial": ("binomial", 3),
    "Categorical": ("categorical", 2),
    "Cauchy": ("cauchy", 2),
    "Dirichlet": ("dirichlet", 1),
    "Exponential": ("exponential", 1),
    "Gamma": ("gamma", 2),
    "Geometric": ("geometric", 2),
    "Gumbel": ("gumbel", 2),
    "Laplace": ("laplace", 2),
    "LogNormal": ("log_normal", 2),
    "Multinomial": ("multinomial", 3),
    "MultivariateNormal": ("multivariate_normal", 4),
    "NegativeBinomial": ("negative_binomial", 3),
    "Normal": ("normal", 2),
    "OneHotCategorical": ("one_hot_categorical", 2),
    "Poisson": ("poisson", 1),
    "RelaxedBernoulli": ("relaxed_bernoulli", 3),
    "RelaxedOneHotCategorical": ("relaxed_categorical", 3),
    "StudentT": ("studentT", 3),
    "Uniform": ("uniform", 2),
}
POSITIONS = {
    f"torch.distributions.{prefix}{name}": position
    for name, (module, position) in CLASSES.items()
    for prefix in ("", f"{module}.")
}
POSITIVE = {"exp", "softplus", "sigmoid", "softmax", "ones", "ones_like"}
MESSAGE = "since PyTorch 1.8, a distribution refuses arguments outside its support"


@codemod.on_reference(*POSITIONS)
def distribution(reference: ast.expr) -> Outcomes:
    name = str(qualified_name(reference))
    for call in calls_of(reference):
        if not argument(call, POSITIONS[name]) and not _passes(name.rpartition(".")[2], call):
            position = POSITIONS[name] if unpacked_dicts(call) else None
            yield from spell_out(call, position, "validate_args", "False", MESSAGE)


def _passes(name: str, call: ast.Call) -> bool:
    if name == "Uniform" and method_name(method_called_on(call)) in ("sample", "rsample"):
        low, high = (literal(argument(call, *bound)) for bound in enumerate(("low", "high")))
        return isinstance(low, int | float) and isinstance(high, int | float) and low < high
    if name == "Categorical":
        return bool(keyword(call, "logits")) or _is_positive(argument(call, 0, "probs"))
    return (
        name == "Normal" and _is_positive(argument(call, 1, "scale")) and not _scores_number(call)
    )


def _is_positive(node: ast.expr | None) -> bool:
    return node is not None and all(
        last_name(made.func) in POSITIVE
        if isinstance(made, ast.Call)
        else isinstance(number := literal(made), int | float) and number > 0
        for made, _ in producers(node)
    )


def _scores_number(maker: ast.Call) -> bool:
    """Whether it is asked about a Python number, where the check insists on a tensor."""
    calls = filter(None, map(method_called_on, consumers(maker)))
    return any(
        some(value_of(argument(call, 0, "value")), Scalar)
        for call in calls
        if method_name(call) in ("log_prob", "cdf")
    )
