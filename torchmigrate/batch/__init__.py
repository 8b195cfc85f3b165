"""Migrates many repositories in one run that can be interrupted and resumed."""
