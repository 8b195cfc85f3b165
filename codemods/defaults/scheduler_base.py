"""Keep PyTorch's schedulers passing a test for `_LRScheduler`.

Since PyTorch 2.0 they derive from `LRScheduler`, and `_LRScheduler` is an empty subclass beside
them. The test now fails for each of them, so the program refuses its scheduler or never steps it.

```diff
-    if isinstance(scheduler, _LRScheduler):
+    if isinstance(scheduler, lr_scheduler.LRScheduler) and not isinstance(scheduler, lr_scheduler.ReduceLROnPlateau):
```

`ReduceLROnPlateau` has joined them, so it is left out again, unless the code has dealt with it.
Classes that derive from `_LRScheduler` work, and stay.
"""  # noqa: E501

import ast

from torchmigrate.analysis.conditions import conditions_around
from torchmigrate.analysis.names import is_call_of, qualified_name
from torchmigrate.analysis.syntax import call_given, is_repeatable, parent, same_code
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="2.0", needs="2.0")

MODULE = "torch.optim.lr_scheduler"
BASE, PLATEAU = f"{MODULE}.LRScheduler", f"{MODULE}.ReduceLROnPlateau"
MESSAGE = "since PyTorch 2.0, its schedulers no longer derive from `_LRScheduler`"


@codemod.on_reference(f"{MODULE}._LRScheduler")
def base(reference: ast.expr) -> Outcomes:
    classes = parent(reference) if isinstance(parent(reference), ast.Tuple) else reference
    test = call_given(classes)
    if not test or classes not in test.args[1:] or not (asked := _classes_asked(test)):
        return
    if BASE in asked:
        return
    subject, renamed = test.args[0], replace(reference, f"${BASE}")
    refused = [it for it, outcome in conditions_around(test) if not outcome]
    if PLATEAU in asked or any(_is_for_plateau(each, subject) for each in refused):
        yield Fix(reference, MESSAGE, renamed)
    elif is_repeatable(subject):
        template = f"{{test}} and not {{ask}}({{it}}, ${PLATEAU})"
        again = replace(test, template, test=test, ask=test.func, it=subject)
        yield Fix(reference, MESSAGE, renamed, again)
    else:
        yield Report(reference, MESSAGE, "test for `LRScheduler`, less `ReduceLROnPlateau`")


def _classes_asked(test: ast.AST) -> list[str | None]:
    if not is_call_of(test, "builtins.isinstance", "builtins.issubclass") or len(test.args) != 2:
        return []
    return [qualified_name(each) for each in getattr(test.args[1], "elts", test.args[1:])]


def _is_for_plateau(test: ast.expr, subject: ast.expr) -> bool:
    is_asked = isinstance(test, ast.Call) and PLATEAU in _classes_asked(test)
    return is_asked and same_code(vars(test)["args"][0], subject)
