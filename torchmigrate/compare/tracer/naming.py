"""Gives each module a name that is the same on both sides."""

import inspect
from collections import Counter
from typing import Any, Dict, MutableMapping, Optional
from weakref import WeakKeyDictionary

from torch import nn

from .patching import Args, Function, Kwargs, Places, is_users, running_selves, wrap
from .records import SCRIPT, Layer
from .tape import Tape


def is_torchs(module: nn.Module) -> bool:
    return type(module).__module__.startswith("torch.")


def is_wrapper(module: nn.Module) -> bool:
    """A migration may add or remove these, so they are no layers and no part of a name."""
    return isinstance(module, (nn.DataParallel, nn.parallel.DistributedDataParallel))


class Names:
    def __init__(self, tape: Tape, places: Places) -> None:
        self._tape = tape
        self._places = places
        self._made_at: MutableMapping[nn.Module, str] = WeakKeyDictionary()
        self._layers: MutableMapping[nn.Module, Layer] = WeakKeyDictionary()
        self._namesakes: Dict[str, int] = Counter()
        wrap(nn.Module, "__init__", self._note_creation)
        wrap(nn.Module, "__setstate__", self._note_creation)  # Copied or unpickled.

    def _note_creation(self, original: Function, args: Args, kwargs: Kwargs) -> Any:
        result = original(*args, **kwargs)
        self._made_at[args[0]] = self._places.here()
        return result

    def model_of(self, module: nn.Module) -> nn.Module:
        """The outermost module that holds this one. A script may call `model.encode` directly."""
        holders = {id(child): each for each in list(self._made_at) for child in each.children()}
        while id(module) in holders:
            module = holders.pop(id(module))
        return module

    def layer(self, module: nn.Module, caller: Optional[Layer] = None) -> Layer:
        if module not in self._layers:
            self._name_model(module if caller else self.model_of(module), caller)
        if module not in self._layers:  # Added to its model after that was named.
            self._name_model(module, caller)
        return self._layers[module]

    def running(self) -> str:
        """The key of the layer whose method runs now, for code that calls `forward` directly."""
        modules = (each for each in running_selves() if isinstance(each, nn.Module))
        return next((self._layers[each].key for each in modules if each in self._layers), SCRIPT)

    def _name_model(self, model: Any, caller: Optional[Layer]) -> None:
        while is_wrapper(model):
            model = model.module
        name = type(model).__name__
        if next(model.parameters(), None) is not None:  # Those without weights need no number.
            scope = f"{caller.key if caller else ''}/{name}"
            self._namesakes[scope] += 1
            if self._namesakes[scope] > 1:
                name += f"#{self._namesakes[scope]}"
        if caller:
            self._name(model, caller.model, _dotted(caller.path, name))
        else:
            self._name(model, name, "")

    def _name(self, module: nn.Module, model: str, path: str) -> None:
        if module in self._layers:
            return
        if not is_wrapper(module):
            class_name = type(module).__name__
            layer = Layer(_dotted(model, path), model, path, class_name, self._place(module))
            self._layers[module] = layer
            self._tape.write("layer", layer)
        for name, child in module.named_children():
            self._name(child, model, path if is_wrapper(module) else _dotted(path, name))

    def _place(self, module: nn.Module) -> str:
        """The user's `forward`; for a library's layer, the line that made it."""
        code = getattr(inspect.unwrap(type(module).forward), "__code__", None)
        if code and is_users(code.co_filename):
            return self._places.of(code.co_filename, code.co_firstlineno)
        return self._made_at.get(module) or self._places.here()


def _dotted(*parts: str) -> str:
    return ".".join(part for part in parts if part)
