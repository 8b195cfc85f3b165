"""Which release of PyTorch a project was written for."""

from torchmigrate.release import SourceRelease
from torchmigrate.sources.project import Project


def infer_source_release(project: Project) -> SourceRelease:
    return SourceRelease(None, "nothing shows it")
