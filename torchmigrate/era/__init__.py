"""Which release of PyTorch a project was written for."""

from torchmigrate.era.inference import (
    ended_just_after,
    infer_source_release,
    may_be_written_since,
    may_have_run_on,
)

__all__ = ["ended_just_after", "infer_source_release", "may_be_written_since", "may_have_run_on"]
