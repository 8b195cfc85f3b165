"""Give source images the low-frequency amplitudes of target images."""

from probing import numbers, show
from utils import FDA_source_to_target

source = numbers("source", 2, 3, 10, 12)
show("adapted", FDA_source_to_target(source, numbers("target", 2, 3, 10, 12), L=0.2))
