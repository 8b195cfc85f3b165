"""What the command tells a traced run, and what the run writes back. Needs no torch."""

import json
import os
from typing import Any, Dict, List, NamedTuple, Optional, Set

# The kinds of entry. The first four are judged; the rest are only handed to the replay.
CALL = "call"
VALUE = "value"
GRADIENT = "gradient"
WEIGHT_GRADIENT = "weight gradient"
WEIGHT = "weight"
BATCH = "batch"
DRAW = "draw"
LIBRARY_DRAW = "library draw"  # Made inside torch, whose releases draw in different ways.
JUDGED = (CALL, VALUE, GRADIENT, WEIGHT_GRADIENT)

GRADIENT_MARK = " gradient in pass "  # Follows the tensor's key in that of its gradient.
SCRIPT = ""  # Stands for a layer's key where code runs outside every layer.


class Job(NamedTuple):
    command: List[str]
    repository: str
    copy: str  # Where the repository's files are for this run.
    cwd: str
    blobs: str
    log: str
    steps: int
    claim_cuda: bool
    recording: Optional[str]  # The log to replay. Without one, the run records.
    cut_short: bool  # The recorded script did not reach its end.
    withheld: List[str]  # Keys of the recording not to replay.


class Layer(NamedTuple):
    key: str
    model: str
    path: str  # As in `named_modules`; empty for the model itself.
    class_name: str
    place: str

    @property
    def short_name(self) -> str:
        return self.path or self.model


class Spot(NamedTuple):
    """A point at which a tensor passes from the code of one layer to that of another."""

    kind: str
    what: str = ""
    maker: str = SCRIPT  # The layer that is at fault if the tensor differs.
    taker: Optional[str] = None
    place: str = ""  # Set where it says more than the maker's own place.
    optional: bool = False  # The other side may have no such tensor.
    any_shape: bool = False  # The other side may have it reshaped or broadcast.


class Blob(NamedTuple):
    digest: str
    dtype: str
    shape: List[int]


class Gap(NamedTuple):
    """How far a tensor is from its recording."""

    size: float
    reason: str = ""  # Set where no tolerance can excuse the gap.


class Entry(NamedTuple):
    key: str
    spot: Spot
    backward_passes: int
    scale: float  # The largest magnitude in the tensor.
    blob: Optional[Blob]  # In a recording.
    gap: Optional[Gap]  # In a replay, if the recording has this key.


class Log:
    """A run's log, read up to its last whole outermost call or backward pass."""

    def __init__(self, path: str) -> None:
        self.entries: Dict[str, Entry] = {}
        self.layers: Dict[str, Layer] = {}
        self.facts: Dict[str, str] = {}
        self.unfinished: Dict[str, Entry] = {}
        self.watched: Set[str] = set()  # The tensors that could take a gradient.
        self.ticks = 0
        if os.path.exists(path):
            with open(path, encoding="utf-8") as lines:
                for line in lines:
                    if line.endswith("\n"):  # A killed run may leave half a line.
                        self._add(*json.loads(line))

    def watches(self, gradient_key: str) -> bool:
        return gradient_key.rpartition(GRADIENT_MARK)[0] in self.watched

    def _add(self, tag: str, fields: Any) -> None:
        if tag == "entry":
            key, spot, passes, scale, blob, gap = fields
            self.unfinished[key] = Entry(
                key, Spot(*spot), passes, scale, blob and Blob(*blob), gap and Gap(*gap)
            )
        elif tag == "layer":
            self.layers.setdefault(fields[0], Layer(*fields))
        elif tag == "watched":
            self.watched.add(fields)
        elif tag == "tick":
            self.ticks += 1
            self.entries.update(self.unfinished)
            self.unfinished.clear()
        else:
            self.facts[tag] = fields
