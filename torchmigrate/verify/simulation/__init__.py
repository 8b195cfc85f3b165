"""A simulated machine. Importing this imports torch."""

from torchmigrate.verify.simulation.install import simulate
from torchmigrate.verify.simulation.machine import Machine

__all__ = ["Machine", "simulate"]
