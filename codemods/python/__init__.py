"""Python 2, and names that newer Pythons removed."""
