"""What the batches of a `DataLoader` hold."""

from __future__ import annotations

import ast
from dataclasses import replace

from torchmigrate.analysis import calls, library, values
from torchmigrate.analysis.classes import class_of, find_method, library_bases
from torchmigrate.analysis.kinds import (
    NOTHING,
    UNKNOWN,
    Array,
    Instance,
    Items,
    Kind,
    Made,
    Scalar,
    Tensor,
    Value,
    each,
    one,
    tuple_of,
    union,
)
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    AnyFunction,
    argument,
    call_given,
    enclosing,
    last_name,
    source_of,
    unpacks_arguments,
)
from torchmigrate.sources.project import Project, parsed

LOADER = "torch.utils.data.DataLoader"
_COLLATED = {
    "int": Tensor("int", 1),
    "float": Tensor("float", 1),
    "number": Tensor(None, 1),
    "bool": Tensor("comparison", 1),
}


def loader_made_by(call: ast.Call) -> Value:
    if collate := argument(call, 6, "collate_fn"):
        batch = each(values.value_of(collate), _result)
    elif unpacks_arguments(call):
        batch = UNKNOWN
    else:
        batch = each(each(values.value_of(argument(call, 0, "dataset")), _sample), _collated)
    return one(Made(LOADER, call, batch or UNKNOWN))


@memo
def collating_functions(project: Project, district: str) -> set[ast.AST]:
    """The project's functions that a loader runs to make its batches."""
    calls_made = (
        call
        for source in parsed((each for each, _ in project.containing("collate_fn")), district)
        for call in source.index.of_type(ast.Call)
    )
    given = filter(None, (argument(call, None, "collate_fn") for call in calls_made))
    kinds = (kind for collate in given for kind in values.value_of(collate))
    return {run.node for kind in kinds for run in calls.functions_run_by(kind)}


def _result(collate: Kind) -> Value:
    return union(values.result_of(run.node) for run in calls.functions_run_by(collate)) or UNKNOWN


def _sample(dataset: Kind) -> Value:
    if isinstance(dataset, Instance):
        getter = find_method(dataset.node, "__getitem__")
        return values.result_of(getter) if getter else UNKNOWN
    if isinstance(dataset, Made) and dataset.name.endswith(".TensorDataset") and dataset.call:
        if unpacks_arguments(dataset.call):
            return UNKNOWN
        return tuple_of(*[library.element(values.value_of(it)) for it in dataset.call.args])
    if isinstance(dataset, Made) and _is_subset(dataset) and dataset.call:
        whole = values.value_of(argument(dataset.call, 0, "dataset"))
        return each(whole, lambda kind: UNKNOWN if _is_subset(kind) else _sample(kind))
    return library.element(one(dataset))


def _is_subset(dataset: Kind) -> bool:
    """A subset of a subset may, as far as can be seen, be one of itself."""
    return isinstance(dataset, Made) and dataset.name.endswith(".Subset")


def _collated(sample: Kind) -> Value:
    if isinstance(sample, Tensor | Array):
        return one(Tensor(sample.dtype, None if sample.rank is None else sample.rank + 1))
    if isinstance(sample, Scalar) and sample.type in _COLLATED:
        return one(_COLLATED[sample.type])
    if isinstance(sample, Items):
        # Transforms and training loops replace a dictionary's entries where we do not look.
        unseen = UNKNOWN if sample.type == "dict" else NOTHING
        fields = sample.fields and tuple(each(held, _collated) | unseen for held in sample.fields)
        return one(replace(sample, element=each(sample.element, _collated) | unseen, fields=fields))
    return UNKNOWN


def in_dataset(node: ast.AST) -> bool:
    bases = library_bases(cls) if (cls := enclosing(node, ast.ClassDef)) else ()
    return any(".data." in base or "datasets." in base for base in bases)


def is_run_by_loaders(function: AnyFunction) -> bool:
    """As an item's getter, a collating function or a transform is. A loss is called like one."""
    name, cls, home = getattr(function, "name", None), class_of(function), source_of(function)
    if name == "__call__":
        return not (cls and cls.name.lower().endswith(("loss", "criterion")))
    if name is None and (taker := call_given(function)) and last_name(taker.func) == "Lambda":
        return True
    collating = collating_functions(home.project, home.district)
    return name in ("__getitem__", "collate_fn") or function in collating
