"""What still works, with a warning, and has an exact equal."""
