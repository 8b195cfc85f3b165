"""Tests of the whole project that several codemods share."""

from torchmigrate.sources.project import Project


def has_known_release(project: Project) -> bool:
    """Without one their fixes would become advice, nearly all of it beside the point."""
    return project.written_before("0.4") is not None


def may_have_byte_masks(project: Project) -> bool:
    """Code for a release that refuses them is not worth searching."""
    return project.may_predate("2.0")
