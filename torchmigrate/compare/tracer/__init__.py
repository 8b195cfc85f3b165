"""Runs inside the user's script, on both sides of a comparison.

The old interpreter gets a copy of this package and nothing else of ours. So it is written for
Python 3.6 and torch 1.0, and imports only torch, the standard library and, relatively, itself.
"""
