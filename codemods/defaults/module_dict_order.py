"""Keep a `ModuleDict` in the order of its keys.

Old releases sorted a plain dictionary that was given to `nn.ModuleDict`. It now keeps its own
order, which changes loops over the layers, and the order of weights in an optimiser's checkpoint.

```diff
-stages = nn.ModuleDict({'shift': shift, 'clip': nn.ReLU()})
+stages = nn.ModuleDict(sorted({'shift': shift, 'clip': nn.ReLU()}.items()))
```

An `OrderedDict`, a list of pairs and a dictionary that is written in order stay.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import argument, literal
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.6")


@codemod.on_call("torch.nn.ModuleDict")
def module_dict(call: ast.Call) -> Outcomes:
    layers = argument(call, 0, "modules")
    if layers and not _is_in_order(layers) and all(map(_is_plain, producers(layers))):
        edit = replace(layers, "$builtins.sorted({layers}.items())", layers=layers)
        yield Fix(call, "`ModuleDict` no longer sorts a dictionary's keys", edit)


def _is_in_order(layers: ast.expr) -> bool:
    if not isinstance(layers, ast.Dict):
        return False
    keys = [literal(key) for key in layers.keys]
    return all(isinstance(key, str) for key in keys) and keys == sorted(keys)


def _is_plain(part: Part) -> bool:
    made, path = part
    is_built = isinstance(made, ast.Call) and qualified_name(made.func) == "builtins.dict"
    return not path and (is_built or isinstance(made, ast.Dict | ast.DictComp))
