"""Variables, old-style Functions and `.data`."""
