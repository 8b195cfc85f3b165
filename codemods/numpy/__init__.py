"""What NumPy 1.24 and 2 removed or changed."""
