"""Which results take their memory layout from a transposed input."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import flow
from torchmigrate.analysis.kinds import Made, only
from torchmigrate.analysis.library.methods import CASTS
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.tensors.operations import MOVES, operation
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable

_MAX_TRACE = 80
_TRANSPOSES = words("t transpose permute swapaxes")
_SHARES_MEMORY = MOVES | words("narrow select squeeze unsqueeze")
_KEEPS_STRIDES = CASTS | words("""
    clone to type type_as eq ne lt le gt ge add sub mul div pow neg abs exp log sqrt clamp sign
    round floor ceil sigmoid tanh relu leaky_relu elu dropout zeros_like ones_like empty_like
    where flip max min tensor
    full_like rand_like randn_like conv2d batch_norm max_pool2d avg_pool2d adaptive_avg_pool2d
""")
_LAYERS_THAT_KEEP_STRIDES = ("2d", "LU", "Tanh", "Sigmoid", "Dropout", "Sequential", "Upsample")


def inheriting_strides(node: ast.AST) -> list[ast.expr]:
    """The copies of transposed tensors whose memory this expression can share."""
    return [
        made
        for made in _origins(node, through_copies=False)
        if isinstance(made, ast.expr)
        and _copied(made)
        and any(map(_transposes, _origins(made, through_copies=True)))
    ]


def _origins(start: ast.AST, through_copies: bool) -> Iterator[ast.AST]:
    def step(node: ast.AST) -> list[ast.AST]:
        return _shared(node) or (_copied(node) if through_copies else [])

    return reachable([start], step, _MAX_TRACE)


def _shared(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data"):
        return [node.value]
    if isinstance(node, ast.AugAssign):
        return [node.target]
    if (earlier := flow.origins(node)) is not None:
        return [part.node for part in earlier if part.node and not part.path]
    done = operation(node)
    shares = done and (done.name in _SHARES_MEMORY or done.name.endswith("_"))
    return [done.subject] if done and shares else []


def _copied(node: ast.AST) -> list[ast.AST]:
    """The inputs whose strides a new tensor takes."""
    if isinstance(node, ast.BinOp):
        return [] if isinstance(node.op, ast.MatMult) else [node.left, node.right]
    if isinstance(node, ast.UnaryOp):
        return [node.operand]
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if done := operation(node):
        return [done.subject, *done.call.args] if done.name in _KEEPS_STRIDES else []
    layers = only(value_of(node.func), Made) if isinstance(node, ast.Call) else []
    if any(layer.name.endswith(_LAYERS_THAT_KEEP_STRIDES) for layer in layers):
        return list(vars(node)["args"][:1])
    return []


def _transposes(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr == "T"
    done = operation(node)
    return done is not None and done.name in _TRANSPOSES
