"""Read pickles that Python 2 wrote.

Python 2 pickled an array's bytes as a string. Python 3 decodes such strings as ASCII, so data sets
such as CIFAR's batches raise a `UnicodeDecodeError`. Latin-1 keeps every byte, and the option has
no effect on a pickle that Python 3 wrote.

```diff
-    return pickle.load(file)
+    return pickle.load(file, encoding='latin1')
```

Only files for Python 2 that use NumPy and write no pickle themselves are changed. Text outside
ASCII in such a pickle comes out with one character for each byte, as long as it was in Python 2.
"""

import ast

from torchmigrate.analysis.dialect import never_ran_on_python_3
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import source_of, unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MODULES = ("pickle", "cPickle")


@codemod.on_call(*(f"{module}.load" for module in MODULES))
def load(call: ast.Call) -> Outcomes:
    source = source_of(call)
    if len(call.args) != 1 or call.keywords or unpacks_arguments(call):
        return
    if not source.has_text("numpy") or any(calls_in(source, f"{name}.dump") for name in MODULES):
        return
    if never_ran_on_python_3(source) and not has_alternative(call):
        edit = change_call(call, keywords={"encoding": Code('"latin1"')})
        yield Fix(call, "Python 3 cannot read Python 2's pickled arrays as ASCII", edit)
