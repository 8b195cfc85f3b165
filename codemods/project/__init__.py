"""The files around the code."""
