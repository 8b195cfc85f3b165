"""`torchmigrate verify`"""

from torchmigrate.errors import Refusal


def verify() -> None:
    raise Refusal("verify is not available yet")
