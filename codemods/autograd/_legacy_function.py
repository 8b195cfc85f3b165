"""The base class that migrated instance-style Functions get."""

from torchmigrate.rewriting import Helper

LEGACY_FUNCTION = Helper(
    "LegacyFunction",
    '''
class LegacyFunction(object):
    """An autograd function with ordinary methods, whose instances are called: `Fn(options)(x)`.

    Each call keeps what its `forward` stored, so one instance can serve many calls.
    """

    saved_tensors = _dirty = _constant = ()
    saved_variables = property(lambda self: self.saved_tensors)
    _set_by_forward = frozenset()

    def __init__(self, inplace=False):
        self.inplace = inplace

    def __call__(self, *inputs):
        return self._Call.apply(*inputs, self)

    @classmethod
    def apply(cls, *inputs):
        return cls.__new__(cls)(*inputs)

    def save_for_backward(self, *tensors):
        self.saved_tensors = tensors

    def mark_dirty(self, *tensors):
        self._dirty = tensors

    def mark_non_differentiable(self, *tensors):
        self._constant = tensors

    def _run(self, method, arguments, state):
        """Run a method on a copy that also has `state`, and adopt the attributes that it sets."""
        call = copy.copy(self)
        vars(call).update(state)
        before = dict(vars(call))
        result = getattr(call, method)(*arguments)
        after = vars(call)
        marks = [after.pop(name, ()) for name in ("saved_tensors", "_dirty", "_constant")]
        changed = {k: v for k, v in after.items() if k not in before or v is not before[k]}
        vars(self).update(changed)
        return result, marks, after, changed

    class _Call(torch.autograd.Function):
        @staticmethod
        def forward(ctx, *arguments):
            *inputs, ctx.function = arguments
            wanted = ctx.needs_input_grad[:-1]
            needs = {"needs_input_grad": wanted, "requires_grad": any(wanted)}
            result, marks, ctx.state, changed = ctx.function._run("forward", inputs, needs)
            ctx.function._set_by_forward |= {*changed, *needs}
            ctx.shapes = [getattr(given, "shape", None) for given in inputs]
            ctx.save_for_backward(*marks[0])
            ctx.mark_dirty(*marks[1])
            ctx.mark_non_differentiable(*marks[2])

            def editable(out):
                """Autograd forbids in-place edits of an output that is an input or a view."""
                if not torch.is_tensor(out) or any(out is t for t in (*marks[1], *marks[2])):
                    return out
                is_shared = out._base is not None or any(out is t for t in inputs)
                return out.detach() if is_shared else out

            return tuple(map(editable, result)) if isinstance(result, tuple) else editable(result)

        @staticmethod
        def backward(ctx, *grads):
            state = {k: v for k, v in ctx.state.items() if k in ctx.function._set_by_forward}
            state["saved_tensors"] = ctx.saved_tensors
            result = ctx.function._run("backward", grads, state)[0]
            grads = list(result) if isinstance(result, tuple) else [result]
            for index, (grad, shape) in enumerate(zip(grads, ctx.shapes)):
                if shape == (1,) and grad is not None and grad.shape == ():
                    grads[index] = grad.reshape(1)  # A full reduction used to have this shape.
            return (*grads, None)
''',
    imports=("copy", "torch"),
)
