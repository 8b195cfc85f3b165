"""`torchmigrate batch`"""

from torchmigrate.errors import Refusal


def batch() -> None:
    raise Refusal("batch is not available yet")
