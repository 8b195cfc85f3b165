"""Which release of PyTorch a project was written for."""

from torchmigrate.era.inference import infer_source_release

__all__ = ["infer_source_release"]
