- id: torchmigrate
  name: torchmigrate check
  description: Find code that breaks, or silently changes its numbers, on today's PyTorch.
  entry: torchmigrate check
  language: python
  types_or: [python, jupyter]
  # One process reads the project once, for all of the files.
  require_serial: true
