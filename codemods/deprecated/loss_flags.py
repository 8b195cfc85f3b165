"""Replace the losses' `size_average` and `reduce` with `reduction`.

The two flags still work, with a warning. `reduce=False` wins over `size_average`, and
`"elementwise_mean"` is an old name for `"mean"`.

```diff
-summed = nn.CrossEntropyLoss(size_average=False)
+summed = nn.CrossEntropyLoss(reduction="sum")
```

A flag that is not surely True or False stays, since None also means True. So do flags that other
positional arguments follow, and those of the project's own functions.
"""

import ast

from torchmigrate.analysis.kinds import Scalar, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    argument,
    keyword,
    literal,
    unpacks_arguments,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call, replace

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="1.0")

# Where `size_average` stands among each loss's parameters.
LAYERS = {
    0: "L1Loss MSELoss KLDivLoss SmoothL1Loss SoftMarginLoss MultiLabelMarginLoss",
    1: "NLLLoss NLLLoss2d CrossEntropyLoss BCELoss BCEWithLogitsLoss HingeEmbeddingLoss"
    " MultiLabelSoftMarginLoss CosineEmbeddingLoss MarginRankingLoss",
    2: "PoissonNLLLoss",
    3: "MultiMarginLoss",
    4: "TripletMarginLoss",
}
FUNCTIONS = {
    2: "l1_loss mse_loss kl_div smooth_l1_loss soft_margin_loss multilabel_margin_loss",
    3: "nll_loss cross_entropy binary_cross_entropy binary_cross_entropy_with_logits"
    " hinge_embedding_loss multilabel_soft_margin_loss",
    4: "poisson_nll_loss cosine_embedding_loss margin_ranking_loss",
    5: "multi_margin_loss",
    7: "triplet_margin_loss",
}
POSITIONS = {
    f"{module}.{name}": index
    for module, table in (("torch.nn", LAYERS), ("torch.nn.functional", FUNCTIONS))
    for index, names in table.items()
    for name in names.split()
}


@codemod.on_call(*POSITIONS)
def loss(call: ast.Call) -> Outcomes:
    index = POSITIONS[str(qualified_name(call.func))]
    average, reduce = argument(call, index, "size_average"), argument(call, None, "reduce")
    if given := keyword(call, "reduction"):
        if literal(given.value) == "elementwise_mean" and not is_guarded(call):
            yield Fix(given, '"elementwise_mean" is deprecated', replace(given.value, '"mean"'))
        return
    if not (average or reduce) or len(call.args) > index + 1 or unpacks_arguments(call):
        return
    reduction = _choice(reduce, _choice(average, Code('"mean"'), '"sum"'), '"none"')
    if reduction and not is_guarded(call):
        edit = change_call(call, drop=[average, reduce], keywords={"reduction": reduction})
        yield Fix(call, "`size_average` and `reduce` are deprecated", edit)


def _choice(flag: ast.expr | None, if_true: Code | None, if_false: str) -> Code | None:
    constant = literal(flag) if flag else None
    if constant is not NOT_LITERAL:
        return if_true if constant or constant is None else Code(if_false)
    value = value_of(flag)
    flags = [scalar for scalar in some(value, Scalar) if scalar.type == "bool"]
    if not flag or not if_true or not flags or len(flags) < len(value):
        return None
    return Code(f"{{if_true}} if {{flag}} else {if_false}", if_true=if_true, flag=flag)
