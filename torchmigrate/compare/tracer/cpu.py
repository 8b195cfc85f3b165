"""Runs code that demands CUDA on the CPU."""

import functools
import time
from typing import Any, MutableMapping
from weakref import WeakValueDictionary

import torch
from torch import nn

from .patching import Args, Function, Kwargs, called_by_user, wrap
from .tape import Tape

_FACTORIES = """arange as_tensor bartlett_window blackman_window empty empty_like eye full full_like
    hamming_window hann_window linspace logspace ones ones_like rand rand_like randint randint_like
    randn randn_like randperm range sparse_coo_tensor tensor tril_indices triu_indices zeros
    zeros_like"""
_FACTORY_METHODS = "new new_empty new_full new_ones new_tensor new_zeros"
_TYPES = "Bool Byte Char Double Float Half Int Long Short"
_ANSWERS = {
    None: """empty_cache init reset_max_memory_allocated reset_peak_memory_stats
        set_device synchronize""",
    0: """current_device max_memory_allocated max_memory_cached max_memory_reserved
        memory_allocated memory_cached memory_reserved""",
    "CPU": "get_device_name",
}
_on_gpu: MutableMapping[int, torch.Tensor] = WeakValueDictionary()


def install(tape: Tape, claim_cuda: bool) -> None:
    """With `claim_cuda`, the user's code is told that there is a GPU. Libraries never are."""

    def has_gpu(*call: Any) -> bool:
        if not called_by_user():
            return False
        tape.write("asked for cuda", "")
        return claim_cuda

    wrap(torch.cuda, "is_available", has_gpu)
    wrap(torch.cuda, "device_count", lambda *call: int(has_gpu()))
    is_cuda = property(lambda _: has_gpu())
    torch.Tensor.is_cuda = is_cuda  # type: ignore[assignment]
    for answer, names in _ANSWERS.items():
        for name in names.split():
            wrap(torch.cuda, name, functools.partial(_answer, answer))
    for name in _TYPES.split():
        if hasattr(torch, f"{name}Tensor"):
            setattr(torch.cuda, f"{name}Tensor", getattr(torch, f"{name}Tensor"))
    vars(torch.cuda).update(device=_Selection, device_of=_Selection, Event=_Event)
    for name in _FACTORIES.split():
        wrap(torch, name, _made_on_cpu)
    for name in _FACTORY_METHODS.split():
        wrap(torch.Tensor, name, _made_on_cpu)
    wrap(torch.Tensor, "cuda", lambda _, args, kwargs: _moved(args[0]))
    wrap(torch.Tensor, "pin_memory", lambda _, args, kwargs: args[0])
    wrap(torch.Tensor, "get_device", functools.partial(_answer, 0))
    wrap(torch.Tensor, "to", _to)
    wrap(torch.Tensor, "type", _with_cpu_type)
    wrap(torch, "set_default_tensor_type", _with_cpu_type)
    wrap(torch, "set_default_device", _on_cpu)
    wrap(torch, "load", _load)
    wrap(nn.Module, "cuda", lambda _, args, kwargs: _module_moved(args[0]))
    wrap(nn.Module, "to", _module_to)
    wrap(nn.parallel, "data_parallel", lambda _, args, kwargs: _serially(*args, **kwargs))


def _answer(answer: Any, original: Function, args: Args, kwargs: Kwargs) -> Any:
    return answer


def _is_accelerator(value: Any) -> bool:
    named = isinstance(value, (str, torch.device)) and not str(value).startswith(("cpu", "meta"))
    return named or type(value) is int


def _asks_for_gpu(args: Args, kwargs: Kwargs) -> bool:
    return any(map(_is_accelerator, (*args, kwargs.get("device"))))


def _on_cpu(original: Function, args: Args, kwargs: Kwargs) -> Any:
    if _is_accelerator(kwargs.get("device")):
        kwargs = {**kwargs, "device": "cpu"}
    return original(*("cpu" if _is_accelerator(x) else x for x in args), **kwargs)


def _placed(tensor: torch.Tensor) -> torch.Tensor:
    _on_gpu[id(tensor)] = tensor
    return tensor


def _moved(tensor: torch.Tensor) -> torch.Tensor:
    """A move makes a copy, unless the tensor is known to be there already."""
    return tensor if id(tensor) in _on_gpu else _placed(tensor.clone())


def _module_moved(module: nn.Module) -> nn.Module:
    for tensor in (*module.parameters(), *module.buffers()):
        _placed(tensor)
    return module


def _made_on_cpu(original: Function, args: Args, kwargs: Kwargs) -> Any:
    if not _asks_for_gpu((), kwargs):
        return original(*args, **kwargs)
    return _placed(original(*args, **{**kwargs, "device": "cpu"}))


def _to(original: Function, args: Args, kwargs: Kwargs) -> Any:
    result = _on_cpu(original, args, kwargs)
    return _moved(result) if _asks_for_gpu(args, kwargs) else result


def _module_to(original: Function, args: Args, kwargs: Kwargs) -> Any:
    result = _on_cpu(original, args, kwargs)
    return _module_moved(result) if _asks_for_gpu(args, kwargs) else result


def _with_cpu_type(original: Function, args: Args, kwargs: Kwargs) -> Any:
    return original(*(x.replace(".cuda", "") if isinstance(x, str) else x for x in args), **kwargs)


def _load(original: Function, args: Args, kwargs: Kwargs) -> Any:
    if len(args) > 1:
        return original(args[0], "cpu", *args[2:], **kwargs)
    return original(*args, **{**kwargs, "map_location": "cpu"})


def _serially(
    module: nn.Module,
    inputs: Any,
    device_ids: Any = None,
    output_device: Any = None,
    dim: int = 0,
    module_kwargs: Any = None,
) -> Any:
    return module(*(inputs if isinstance(inputs, tuple) else (inputs,)), **(module_kwargs or {}))


class _Selection:
    """`with torch.cuda.device(...)`."""

    def __init__(self, device: Any) -> None:
        self.device = device

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: Any) -> None:
        pass


class _Event:
    """Enough of `torch.cuda.Event` to time a step."""

    def __init__(self, *options: Any, **named_options: Any) -> None:
        self.record()

    def record(self, stream: Any = None) -> None:
        self.moment = time.perf_counter()

    def synchronize(self) -> None:
        pass

    def elapsed_time(self, end: "_Event") -> float:
        return (end.moment - self.moment) * 1000
