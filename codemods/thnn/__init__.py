"""The THNN kernels and backends that PyTorch 1.3 removed."""
