"""Move from `torch.cuda.amp` to `torch.amp`.

Since PyTorch 2.4, `autocast`, `GradScaler`, `custom_fwd` and `custom_bwd` warn when they come from
`torch.cuda.amp` or `torch.cpu.amp`. The same names in `torch.amp` take the type of device.

```diff
-with torch.cuda.amp.autocast(enabled=mixed):
+with torch.amp.autocast("cuda", enabled=mixed):
```

The type stays CUDA, so on other devices these do nothing, as before. A class that the project also
derives from or tests for stays as it is.
"""

import ast

from torchmigrate.analysis.names import qualified_name, references
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.signatures import bind
from torchmigrate.analysis.syntax import call_given, call_of, literal, parent, project_of, text_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, replace

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="2.4")

SIGNATURES = {
    "autocast": "enabled * dtype cache_enabled",
    "GradScaler": "init_scale growth_factor backoff_factor growth_interval enabled",
    "custom_fwd": "* cast_inputs",
    "custom_bwd": "",
}
OLD = [*(f"torch.cuda.amp.{name}" for name in SIGNATURES), "torch.cpu.amp.autocast"]
DTYPES = {"cuda": "float16", "cpu": "bfloat16"}


@codemod.on_reference(*OLD)
def device_specific(node: ast.expr) -> Outcomes:
    old, call = str(qualified_name(node)), call_of(node)
    _, device, _, name = old.split(".")
    is_hook = name.startswith("custom_")
    is_bare_decorator = is_hook and node in getattr(parent(node), "decorator_list", ())
    given = bind(call, SIGNATURES[name]) if call else {} if is_bare_decorator else None
    if given is None or "#" in text_of(call or node) or is_guarded(node) or _is_a_type(old, node):
        return
    arguments = [Code(f'device_type="{device}"' if is_hook else f'"{device}"')]
    arguments += [Code(f"{key}={{it}}", it=value) for key, value in given.items()]
    if name == "autocast" and "dtype" not in given and literal(given.get("enabled")) is not False:
        # Without a dtype, the new one takes that of an `autocast` around it.
        other = DTYPES["cpu" if device == "cuda" else "cuda"]
        if project_of(node).mentions(other):
            arguments.append(Code(f"dtype=$torch.{DTYPES[device]}"))
    edit = replace(call or node, f"$torch.amp.{name}({{arguments}})", arguments=arguments)
    yield Fix(node, f"`{old}` is deprecated", edit)


def _is_a_type(dotted: str, at: ast.AST) -> bool:
    uses = references(project_of(at), dotted)
    holders = [parent(use) if isinstance(parent(use), ast.Tuple) else use for use in uses]
    return any(call_given(each) or isinstance(parent(each), ast.ClassDef) for each in holders)
