"""Which tensors, and which places in them, have a last dimension of size 1."""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, Made, Tensor, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.syntax import argument, comma_separated, literal
from torchmigrate.analysis.tensors.operations import MOVES, operation, without_data
from torchmigrate.analysis.values import value_of

GIVE_COLUMNS = ("multinomial", "topk", "gather")
LINEAR = "torch.nn.Linear"


def may_be_column(value: ast.expr) -> bool:
    return any(_makes_column(maker) for maker, _ in producers(without_data(value)))


def _makes_column(maker: ast.AST | None) -> bool:
    if not isinstance(maker, ast.Call):
        return False
    if done := operation(maker):
        if done.name == "unsqueeze" and literal(done.argument(0)) in (1, -1):
            return True
        return done.name in GIVE_COLUMNS or literal(done.argument(None, "keepdim")) is True
    layers = [made.call for made in some(value_of(maker.func), Made) if made.name == LINEAR]
    return any(layer and literal(argument(layer, 1, "out_features")) == 1 for layer in layers)


def rank_of_place(place: ast.expr) -> int | None:
    whole, indices = _parts_of(place)
    others = [index for index in indices if not isinstance(index, ast.Slice)]
    rank = rank_of(value_of(whole)) if only(value_of(whole), Tensor) else None
    if not rank or any(rank_of(value_of(it)) != 0 or value_of(it) == NONE for it in others):
        return None
    return rank - len(others)


def _parts_of(place: ast.expr) -> tuple[ast.expr, list[ast.expr]]:
    if isinstance(place, ast.Subscript):
        return place.value, comma_separated(place.slice)
    return place, []


def ends_in_one(place: ast.expr) -> bool:
    """Whether it keeps a last dimension that was made with size 1, or is cut to that."""
    whole, indices = _parts_of(place)
    if len(indices) == rank_of(value_of(whole)):
        if not isinstance(last := indices[-1], ast.Slice):
            return False
        start, stop = (ast.unparse(it) if it else "0" for it in (last.lower, last.upper))
        if stop == (str(int(start) + 1) if start.isdigit() else f"{start} + 1"):
            return True
    made = producers(whole)
    return bool(made) and all(_is_made_as_column(maker) for maker, _ in made)


def _is_made_as_column(maker: ast.AST | None) -> bool:
    if isinstance(maker, ast.Call) and len(maker.args) > 1:
        return len(maker.args) == rank_of(value_of(maker)) and literal(maker.args[-1]) == 1
    done = operation(maker)
    is_same = done and (done.name in MOVES or done.name in ("zero_", "fill_", "long", "float"))
    return bool(done and is_same and _is_made_as_column(done.subject))
