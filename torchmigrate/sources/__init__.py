"""Finds the files of a project and reads them as Python text."""
