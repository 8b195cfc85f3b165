"""Changed result types and memory layouts."""
