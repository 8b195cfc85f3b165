"""The `--torchmigrate-machine` option for pytest."""
