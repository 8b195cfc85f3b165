"""Import the modules that Python 3 renamed.

`cPickle`, `StringIO`, `Queue`, `ConfigParser`, `urllib2` and their like have other names in
Python 3, and the functions of `urllib` moved into its submodules.

```diff
-import cPickle as pickle
+import pickle
```

Imports with a fallback or behind a version test stay, as do the project's own modules of these
names. A `StringIO` that holds a download, or is given to an image or pickle function, becomes a
`BytesIO`.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.analysis.syntax import call_given, call_of, last_name
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

BUFFERS = ("StringIO.StringIO", "cStringIO.StringIO")
REQUESTS = ("urlretrieve", "urlopen", "urlcleanup", "pathname2url", "url2pathname", "getproxies")
QUOTING = ("quote", "quote_plus", "unquote", "unquote_plus", "urlencode")
ROWS: dict[str, Successor] = {
    **dict.fromkeys(BUFFERS, "io.StringIO"),
    **{f"urllib.{name}": f"urllib.request.{name}" for name in REQUESTS},
    **{f"urllib.{name}": f"urllib.parse.{name}" for name in QUOTING},
    "BaseHTTPServer": "http.server",
    "ConfigParser": "configparser",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SocketServer": "socketserver",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "copy_reg": "copyreg",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
}
TAKE_BYTES = ("PIL.", "Image.", "pickle.", "cPickle.", "torch.load", "numpy.load", "gzip.")


@codemod.on_reference(*BUFFERS)
def buffer(node: ast.expr) -> Outcomes:
    if _holds_bytes(node) and not is_excused(node):
        yield Fix(node, "this `StringIO` held bytes", replace(node, "$io.BytesIO"))


def _holds_bytes(node: ast.AST) -> bool:
    call = call_of(node)
    if not call or qualified_name(node) not in BUFFERS:
        return False
    if any(last_name(part) == "urlopen" for given in call.args for part in ast.walk(given)):
        return True
    return any(
        last_name(taker.func) in ("save", "savefig", "imread")
        or (qualified_name(taker.func) or "").startswith(TAKE_BYTES)
        for use in consumers(call)
        if (taker := call_given(use))
    )


Moves(
    codemod,
    ROWS,
    emptied=("StringIO", "cStringIO"),
    skip=lambda node: is_excused(node) or _holds_bytes(node),
).subscribe()
