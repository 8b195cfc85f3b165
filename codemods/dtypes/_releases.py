"""A gate for codemods whose pattern is everywhere in newer code."""

from torchmigrate.sources.project import Project


def has_known_release(project: Project) -> bool:
    """Without one their fixes would become advice, nearly all of it beside the point."""
    return project.source_release.release is not None
