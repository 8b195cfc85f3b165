"""Reads repositories and commits plans to them, with git's own commands."""
