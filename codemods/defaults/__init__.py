"""Defaults and checks that changed."""
