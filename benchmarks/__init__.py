"""Benchmarks of speed and of revival; docs/benchmarks.md says how to run them."""
