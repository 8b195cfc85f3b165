"""Whether something other than one scheduler has a say in an optimiser's rate.

A formula overruled all that. Today each rate is made from the last one, so it carries on.
"""

import ast

from torchmigrate.analysis.classes import find_method
from torchmigrate.analysis.kinds import Instance, Made, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.programs import programs_with
from torchmigrate.analysis.syntax import (
    Loop,
    ancestors,
    argument,
    block_of,
    is_inside,
    is_read,
    literal,
    receiver,
    same_code,
    source_of,
    statement_of,
)
from torchmigrate.analysis.values import constant_of, library_name, value_of
from torchmigrate.sources.source import Source

from ._schedulers import CHAINED, SCHEDULERS, decays_by_chaining, follows_epochs, is_optimiser


def needs_formula(step: ast.Call) -> bool:
    """Whether a step gives the old rate only if it names its epoch."""
    value = value_of(receiver(step))
    chained = list(filter(decays_by_chaining, value))
    if not chained or any(find_method(own.node, "step") for own in some(value, Instance)):
        return False
    makers = [kind.call for kind in chained if isinstance(kind, Made) and kind.call]
    program = list(programs_with(source_of(step)))
    restored = {what for source in program for what in _restored(source)}
    return (
        any(_is_resumed(it) or _is_remade(it) or _shares_optimiser(it) for it in makers)
        or any(map(_sets_rate, program))
        or len(restored) == 1
    )


def _is_resumed(maker: ast.Call) -> bool:
    place = 2 if library_name(maker.func) == f"{SCHEDULERS}ExponentialLR" else 3
    epoch = argument(maker, place, "last_epoch")
    return epoch is not None and constant_of(epoch) != -1


def _is_remade(maker: ast.Call) -> bool:
    """As for warm restarts, where a loop gives one optimiser a new scheduler."""
    optimiser = argument(maker, 0, "optimizer")
    made = [kind.call for kind in some(value_of(optimiser), Made) if kind.call]
    loops = (above for above in ancestors(maker) if isinstance(above, Loop))
    return any(not is_inside(each, loop) for loop in loops for each in made if len(made) == 1)


def _shares_optimiser(maker: ast.Call) -> bool:
    """Schedulers in different blocks are taken to be alternatives."""
    optimiser, block = argument(maker, 0, "optimizer"), block_of(statement_of(maker))
    others = [it for name in CHAINED for it in calls_in(source_of(maker), name) if it is not maker]
    return optimiser is not None and any(
        statement_of(other) in block
        and (given := argument(other, 0, "optimizer"))
        and same_code(given, optimiser)
        and value_of(given) == value_of(optimiser)
        for other in others
    )


@memo
def _sets_rate(source: Source) -> bool:
    items = source.index.of_type(ast.Subscript) if source.has_text("param_groups") else ()
    return any(literal(item.slice) == "lr" and not is_read(item) for item in items)


@memo
def _restored(source: Source) -> set[str]:
    """Which of the two get a saved state."""
    loads = source.index.attributes.get("load_state_dict", ())
    kinds = [kind for load in loads for kind in value_of(load.value)]
    tests = {"scheduler": follows_epochs, "optimiser": is_optimiser}
    return {name for name, test in tests.items() if any(map(test, kinds))}
