"""Renders a plan for people and for other programs."""
