"""Runs the code from before and after a migration, and compares its numbers layer by layer."""
