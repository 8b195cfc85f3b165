"""Runs programs on simulated machines: values are computed on the CPU, devices are enforced.

`faults`, `runs`, `fixes` and `report` work without torch; `simulation` is the machine itself.
"""
