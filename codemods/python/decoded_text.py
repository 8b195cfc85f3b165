"""Stop decoding what is text already.

In Python 2, files and string literals gave bytes, which code decoded. In Python 3 they give
text, which has no `decode`.

```diff
-title = 'cafe '.strip().decode('latin-1')
+title = 'cafe '.strip()
```

Where the value may be either, a helper decodes only bytes. That is done only in code written for
Python 2, and only for a call that names a text encoding. `encode` stays.
"""

import ast
import re

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    literal,
    method_name,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import scalar_types
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, replace

from ._builtins import missing_builtins

codemod = Codemod(__name__, __doc__, Effect.CRASH)

AS_TEXT = Helper(
    "as_text",
    '''
def as_text(value, encoding="utf-8", errors="strict"):
    """Decode bytes, and leave text as it is."""
    return value if isinstance(value, str) else str(value, encoding, errors)
''',
    (),
)
TEXT_ENCODING = re.compile(r"(?i)utf[-_]?\d+\S*|ascii|latin\S*|iso\S+|gb\w+|cp\d+|big5|shift.?jis")


@codemod.on_method("decode")
def decode(call: ast.Call) -> Outcomes:
    encoding = literal(argument(call, 0, "encoding"))
    if not isinstance(encoding, str) or not TEXT_ENCODING.fullmatch(encoding):
        return
    if not is_python_2(source_of(call)) or has_alternative(call) or sites(call):
        return
    text = receiver(call)
    types = scalar_types(text)
    if types == {"str"}:
        yield Fix(call, "text has no `decode` in Python 3", replace(call, "{text}", text=text))
    elif types != {"bytes"} and method_name(text) != "encode":
        given = [text, *call.args, *call.keywords]
        edit = replace(call, "{as_text}({given})", as_text=AS_TEXT, given=given)
        yield Fix(call, "this may be text, which has no `decode` in Python 3", edit)


@codemod.on_node(ast.Module)
def conversions(module: ast.Module) -> Outcomes:
    for name in missing_builtins(module, ["unicode"]):
        if (call := call_of(name)) and len(call.args) + len(call.keywords) > 1:
            yield Fix(name, "Python 3 has no `unicode`", replace(name, "{it}", it=AS_TEXT))
