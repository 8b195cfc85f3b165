"""Which release of PyTorch a project was written for."""

from torchmigrate.era.inference import infer_source_release, may_have_run_on

__all__ = ["infer_source_release", "may_have_run_on"]
