"""Migrates legacy PyTorch code to today's PyTorch."""

__version__ = "0.1.0"
