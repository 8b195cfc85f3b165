"""Use `data` and `targets` on torchvision's datasets.

torchvision 0.2.2 merged `train_data` and `test_data` into `data`, and the labels into `targets`.
CIFAR lost the old names. MNIST can still read them, but not assign them.

```diff
-labels = train.train_labels
+labels = train.targets
```

Only an object that is seen to be one of these datasets is changed: made here, a loader's
`dataset`, or a subclass that leaves the loading to torchvision. Where an `ImageFolder` may arrive
too, a read asks which name is there.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.classes import (
    family,
    find_method,
    library_bases,
    members,
    self_attributes,
)
from torchmigrate.analysis.kinds import (
    NONE,
    NOTHING,
    UNKNOWN,
    Instance,
    Kind,
    Made,
    Value,
    some,
    union,
)
from torchmigrate.analysis.loaders import LOADER
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import argument, is_read, is_repeatable, method_name
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.1")

NAMES = {
    "train_data": "data",
    "test_data": "data",
    "train_labels": "targets",
    "test_labels": "targets",
}


@codemod.on_attribute(*NAMES)
def split_attribute(node: ast.Attribute) -> Outcomes:
    found = [list(_classes(kind, node.attr)) for kind in _datasets(node.value) - NONE]
    classes = [name for names in found for name in names]
    if not classes or not all("CIFAR" in name or "MNIST" in name for name in classes):
        return
    still_works = is_read(node) and not any("CIFAR" in name for name in classes)
    new = NAMES[node.attr]
    if all(found):
        edit = rename_attribute(node, new)
    elif is_read(node) and is_repeatable(node.value) and not still_works:
        # Code that takes datasets of several kinds may be given one with the old name.
        name = f'"{node.attr}" if $builtins.hasattr({{it}}, "{node.attr}") else "{new}"'
        edit = replace(node, f"$builtins.getattr({{it}}, {name})", it=ast.unparse(node.value))
    else:
        return
    if not is_for_other_releases(node):
        effect = Effect.ADVICE if still_works else None
        yield Fix(node, f"`{node.attr}` is now `{new}`", edit, effect=effect)


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def _datasets(node: ast.expr) -> Value:
    if isinstance(node, ast.Attribute) and node.attr == "dataset":
        loaders = some(value_of(node.value), Made)
        made = [each.call for each in loaders if each.name == LOADER]
        if made:
            given = [call and argument(call, 0, "dataset") for call in made]
            return union(_datasets(each) if each else UNKNOWN for each in given)
    return value_of(node)


def _classes(kind: Kind, attribute: str) -> Iterator[str]:
    """torchvision's classes that fill in the attribute; an empty name for anything else."""
    names = [kind.name] if isinstance(kind, Made) else [""]
    if isinstance(kind, Instance) and _leaves_loading_to_base(kind.node, attribute):
        names = library_bases(kind.node) or names
    if not isinstance(kind, Instance) or attribute not in self_attributes(kind.node):
        # A folder of images never had the attribute, so this code does not run for one.
        names = [name for name in names if not name.endswith("Folder")]
    return (name if name.startswith("torchvision.datasets.") else "" for name in names)


def _leaves_loading_to_base(cls: ast.ClassDef, attribute: str) -> bool:
    for kin in family(cls):
        if members(kin, attribute) or NAMES[attribute] in self_attributes(kin):
            return False
    initialiser = find_method(cls, "__init__")
    return not initialiser or "__init__" in map(method_name, ast.walk(initialiser))
