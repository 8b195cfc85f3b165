"""Takes chance out of a run: seeds, random tensors, ties, dropout and a DataLoader's batches."""

import contextlib
import functools
import importlib
import random
from typing import Any, Iterator

import torch
from torch import nn
from torch.utils.data import DataLoader

from .naming import is_torchs
from .nests import replace_leaves
from .patching import Args, Function, Kwargs, Places, called_by_user, wrap
from .records import BATCH, DRAW, LIBRARY_DRAW, Spot
from .tape import Tape

# Functions and methods by distribution, since a migration may put one for another.
_DRAWS = {
    "normal": "randn randn_like normal normal_",
    "uniform": "rand rand_like uniform_",
    "integer": "randint randint_like random_",
    "bernoulli": "bernoulli bernoulli_",
    "choice": "multinomial",
    "permutation": "randperm",
    "other": "poisson exponential_ cauchy_ geometric_ log_normal_",
}
_SORTS = {"sort": 1, "argsort": 1, "topk": 2}  # With the position of `dim`.
_DROPOUTS = "dropout dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout"


def install(tape: Tape, places: Places, seed_shift: int) -> None:
    """With `seed_shift`, a draw that is not replayed differs even on the same torch."""
    _seed_python(0)
    wrap(torch, "manual_seed", functools.partial(_shifted_seed, seed_shift))
    torch.manual_seed(0)
    for name in _DROPOUTS.split():
        wrap(nn.functional, name, _no_dropout)
    for owner in (torch, torch.Tensor):
        for distribution, names in _DRAWS.items():
            for name in names.split():
                wrap(owner, name, functools.partial(_draw, tape, places, distribution))
        for name, position in _SORTS.items():
            wrap(owner, name, functools.partial(_sort, tape, position))
    wrap(DataLoader, "__iter__", functools.partial(_batches, tape))


@contextlib.contextmanager
def without_builtin_dropout(module: Any) -> Iterator[None]:
    """Recurrent and attention layers drop out in C++, where no wrapper reaches."""
    builtin = isinstance(module, nn.RNNBase) or is_torchs(module)
    rate = vars(module).get("dropout") if builtin else None
    if rate:
        module.dropout = 0.0
    try:
        yield
    finally:
        if rate:
            module.dropout = rate


def _seed_python(seed: int) -> None:
    """These generators give the same numbers in every release."""
    random.seed(seed)
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy.random").seed(seed)


def _shifted_seed(shift: int, original: Function, args: Args, kwargs: Kwargs) -> Any:
    return original(int(args[0] if args else kwargs["seed"]) ^ shift)


def _no_dropout(original: Function, args: Args, kwargs: Kwargs) -> Any:
    return (args[0] if args else kwargs["input"]).clone()


def _draw(
    tape: Tape, places: Places, distribution: str, original: Function, args: Args, kwargs: Kwargs
) -> Any:
    drawn = original(*args, **kwargs)
    if tape.running and drawn.device.type == "cpu":
        kind = DRAW if called_by_user() else LIBRARY_DRAW
        file = places.here().rpartition(":")[0]  # Lines move in a migration.
        key = tape.next_key(f"{kind} {distribution} {drawn.numel()} {file}")
        old = tape.exchange(key, Spot(kind), drawn)
        if old is not None and old.numel() == drawn.numel():
            drawn.data.copy_(old.view(drawn.shape))
    elif tape.paused and distribution == "permutation":
        # A sampler's order, which also decides the parts of a batch that are not tensors.
        drawn.copy_(torch.tensor(random.sample(range(len(drawn)), len(drawn))))
    return drawn


def _sort(tape: Tape, dim_position: int, original: Function, args: Args, kwargs: Kwargs) -> Any:
    """Releases order equal values differently, as when a batch is sorted by length."""
    result = original(*args, **kwargs)
    order = result if isinstance(result, torch.Tensor) else result[1]
    if tape.running and called_by_user() and args:
        old = tape.exchange(tape.next_key(f"order {list(order.shape)}"), Spot(DRAW), order)
        dim = args[dim_position] if len(args) > dim_position else kwargs.get("dim", -1)
        with contextlib.suppress(RuntimeError):  # The old indices may be out of range.
            if old is not None and args[0].gather(dim, old).equal(args[0].gather(dim, order)):
                order.data.copy_(old)
    return result


def _batches(tape: Tape, original: Function, args: Args, kwargs: Kwargs) -> Any:
    if not tape.running:
        return original(*args, **kwargs)
    # Workers would be seeded by torch's generator, and outlive a script that is stopped.
    args[0].__dict__.update(num_workers=0, pin_memory=False, timeout=0, persistent_workers=False)
    return _Batches(tape, functools.partial(original, *args, **kwargs))


class _Batches:
    """A DataLoader's iterator that yields the recorded tensors, however transforms have changed."""

    def __init__(self, tape: Tape, start: Function) -> None:
        self._tape = tape
        self._key = tape.next_key("loader")
        with self._loading(f"{self._key} batch@1"):  # Old samplers shuffle now, new ones later.
            self._batches = start()

    @contextlib.contextmanager
    def _loading(self, key: str) -> Iterator[None]:
        seed = random.Random(key).getrandbits(31)
        _seed_python(seed)
        try:
            with self._tape.pause():
                yield
        finally:
            _seed_python(seed + 1)  # Old transforms draw from Python's generator, new ones do not.

    def __iter__(self) -> "_Batches":
        return self

    def __len__(self) -> int:
        return len(self._batches)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._batches, name)
        return self.__next__ if name == "next" else found

    def __next__(self) -> Any:
        key = self._tape.next_key(f"{self._key} batch")
        with self._loading(key):
            batch = next(self._batches)

        def recorded(path: str, value: Any) -> Any:
            if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
                return value
            old = self._tape.exchange(key + path, Spot(BATCH), value)
            return value if old is None or old.dim() != value.dim() else old.to(value.dtype)

        return replace_leaves(batch, recorded)
