"""Turns a workspace into a plan, by running the codemods."""
