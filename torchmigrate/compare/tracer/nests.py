"""Reaches the values inside tuples, lists and dictionaries, PackedSequence among them."""

from typing import Any, Callable, Tuple

_DEEPEST = 8  # Containers may hold themselves.


def replace_leaves(
    value: Any, replace: Callable[[str, Any], Any], path: Tuple[str, ...] = ()
) -> Any:
    """Put `replace(subscripts, leaf)` in the place of each leaf.

    Lists and dictionaries are changed in place, since a layer and its caller may share them.
    """
    if not isinstance(value, (tuple, list, dict)) or len(path) > _DEEPEST:
        return replace("".join(path), value)
    slots = list(value.items() if isinstance(value, dict) else enumerate(value))
    changed = {}
    for position, (slot, item) in enumerate(slots):
        label = slot if isinstance(slot, (str, int)) else position  # Others print addresses.
        replaced = replace_leaves(item, replace, (*path, f"[{label!r}]"))
        if replaced is not item:
            changed[slot] = replaced
    if not changed:
        return value
    if isinstance(value, tuple):
        items = [changed.get(slot, item) for slot, item in slots]
        return getattr(value, "_make", type(value))(items)
    for slot, item in changed.items():
        value[slot] = item
    return value
