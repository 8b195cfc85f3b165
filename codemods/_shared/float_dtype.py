"""The dtype that torch's factories gave before they looked at their arguments."""

from torchmigrate.rewriting import Code
from torchmigrate.sources.project import Project


def default_float(project: Project) -> Code:
    sets_default = project.mentions("set_default_dtype") or (
        project.mentions("set_default_tensor_type")
        and any(map(project.mentions, ("DoubleTensor", "HalfTensor")))
    )
    return Code("$torch.get_default_dtype()" if sets_default else "$torch.float")
