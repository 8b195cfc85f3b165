"""`torchmigrate compare`"""

from torchmigrate.errors import Refusal


def compare() -> None:
    raise Refusal("compare is not available yet")
