"""Recurrent states that start on the CPU."""
