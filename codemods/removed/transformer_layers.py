"""Let custom transformer layers take the flags that their stack now passes.

`nn.TransformerEncoder` gives each layer an `is_causal` since PyTorch 2.0, and the decoder a
`tgt_is_causal` and a `memory_is_causal` since 2.1. A layer written before then refuses them.

```diff
-    def forward(self, src, src_mask=None, src_key_padding_mask=None):
+    def forward(self, src, src_mask=None, src_key_padding_mask=None, is_causal=False):
```

The flags only describe the mask, so the layer can ignore them. The stack also reads its first
layer's `self_attn.batch_first`; a layer that has no `self_attn` is reported.
"""

import ast

from torchmigrate.analysis.classes import find_method, library_bases, self_attributes
from torchmigrate.analysis.kinds import Instance, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import add_parameter

codemod = Codemod(__name__, __doc__, Effect.CRASH)

FLAGS = {
    "torch.nn.TransformerEncoder": ("is_causal",),
    "torch.nn.TransformerDecoder": ("tgt_is_causal", "memory_is_causal"),
}


@codemod.on_call(*FLAGS)
def stack(call: ast.Call) -> Outcomes:
    flags = FLAGS[str(qualified_name(call.func))]
    for layer in some(value_of(argument(call, 0, "encoder_layer", "decoder_layer")), Instance):
        forward = find_method(layer.node, "forward")
        if not forward or forward.args.kwarg:
            continue
        declared = {each.arg for each in (*forward.args.args, *forward.args.kwonlyargs)}
        if edits := [add_parameter(forward, it, "False") for it in flags if it not in declared]:
            yield Fix(forward, f"the stack now passes `{flags[0]}` to this layer", *edits)
        if not _has_attention(layer.node):
            message = "the stack now reads this layer's `self_attn.batch_first`"
            yield Report(call, message, "run the layers in a loop over an `nn.ModuleList`")


def _has_attention(layer: ast.ClassDef) -> bool:
    is_plain = library_bases(layer) == ["torch.nn.Module"] and len(layer.bases) == 1
    return not is_plain or "self_attn" in self_attributes(layer)
