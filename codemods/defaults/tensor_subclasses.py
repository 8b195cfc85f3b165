"""Keep operations on a subclass of `Tensor` giving plain tensors.

Since PyTorch 1.7 their results are of the subclass too. They then run its methods but lack the
attributes that it sets, and a method that computes with its own parts calls itself without end.

```diff
 class Metres(torch.Tensor):
+    __torch_function__ = torch._C._disabled_torch_function_impl
```

`nn.Parameter` opts out in the same way. Nothing changes in a project that knows of the hook, or
if the code may have run on 1.7.
"""

import ast

from torchmigrate.analysis.syntax import parent, project_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.era import may_have_run_on
from torchmigrate.plan import Effect
from torchmigrate.rewriting import insert_after, insert_before

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.7", needs="1.7")

HOOK = "__torch_function__"


@codemod.on_reference("torch.Tensor")
def base(reference: ast.expr) -> Outcomes:
    cls = parent(reference)
    if not isinstance(cls, ast.ClassDef) or reference not in cls.bases:
        return
    project = project_of(cls)
    if not project.written_before("1.7") or may_have_run_on(project, "1.7"):
        return
    if not project.mentions(HOOK) and not project.mentions("as_subclass"):
        insert = insert_before if ast.get_docstring(cls) is None else insert_after
        edit = insert(cls.body[0], f"{HOOK} = $torch._C._disabled_torch_function_impl")
        yield Fix(reference, "since PyTorch 1.7, results are of this subclass too", edit)
