"""Compact bilinear pooling with a hand-written backward pass."""

import sys

from probing import DEVICE, given, integers, numbers, step

sys.path.insert(0, "block/models/networks/fusions")
from compactbilinearpooling import CompactBilinearPooling

sketch = integers("slots", 6, 4).cpu(), numbers("signs", 4).sign()
pool, first = CompactBilinearPooling(4, 4, 6, *sketch, *sketch).to(DEVICE), given("first", 2, 4)
step("pooled", pool(first, given("second", 2, 4)), first)
