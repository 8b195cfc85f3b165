"""Whether code was written for Python 2, where the same text can mean something else."""

import ast
import re

from torchmigrate.analysis.memo import memo
from torchmigrate.errors import Unreadable
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_ONLY_2 = re.compile(
    rb"^[ \t]*(?:print[ \t]+[\w'\"[>]|except[ \t]+[\w.]+[ \t]*,[ \t]*\w+:)|^import cPickle\b"
    rb"|^[^#\n]*(?:\bin[\s(]+xrange\("
    rb"|(?<!six)\.(?:iteritems|itervalues|iterkeys)\(\)|\.has_key\()",
    re.MULTILINE,
)
_ONLY_2_WORDS = (b"print ", b"except ", b"cPickle", b"xrange", b".iter", b"has_key")
_ONLY_3_WORDS = (b"super().", b"yield from ")
# In Python 2 the word was free for a variable.
_NONLOCAL = re.compile(rb"(?m)^[ \t]+nonlocal +\w")
_RETURN_TYPE = re.compile(rb"\) -> [\w.,'\"\[\]| ]+:(?:\r?\n| [#.])")
_F_STRING = re.compile(rb"f['\"](?<=[(= ]..)")
_BOTH = re.compile(
    rb"version_info|\bsix\b|NameError|\bPY[23]\b|from builtins|from past|def xrange|def iteritems"
)
_STATED = re.compile(
    r"python[\s*`_:(=>v-]{0,6}(?:version )?([23])(?:\.\d|\b)"
    r"((?:\.[\dx]+)?\W{0,3}(?:or|and|/|&|,)\W{0,3}3\b)?",
    re.IGNORECASE,
)
ABOUT_OTHERS = re.compile(
    r"^(?:[ \t]*[-*+][ \t]+https?://github\.com/(?!pytorch/pytorch)|Another\b).*", re.MULTILINE
)
"""A line of a README that lists someone else's port."""
_REPAIRS_OF_2 = {"print-statement", "python2-syntax", "tuple-parameters", "nonlocal-names"}
_SHARE_THAT_SHOWS_IT = 0.2


@memo
def is_python_2(source: Source) -> bool:
    """Whether the file ran on Python 2 only. A file that shows nothing goes with its project."""
    if source.problem:
        return False
    if not _REPAIRS_OF_2.isdisjoint(source.repairs) and not _F_STRING.search(source.content):
        return True
    code = source.document.text.encode(errors="replace")
    if _shows_python_3(code):
        return False
    return _shows_python_2(source, code) or _is_python_2_part(source.project, source.top_folder)


def never_ran_on_python_3(source: Source) -> bool:
    """One that parses, in a project for Python 3, only has leftovers such as an unused `xrange`."""
    if not is_python_2(source) or source.repairs:
        return is_python_2(source)
    return not has_python_3_code(source.project) and _stated_versions(source.project, "") != {"3"}


def _shows_python_3(code: bytes) -> bool:
    has_word = any(word in code for word in _ONLY_3_WORDS)
    has_word = has_word or (b"nonlocal " in code and bool(_NONLOCAL.search(code)))
    return has_word or bool(_F_STRING.search(code) or _RETURN_TYPE.search(code))


def _shows_python_2(source: Source, code: bytes) -> bool:
    if not any(word in code for word in _ONLY_2_WORDS) or not (found := _ONLY_2.search(code)):
        return False
    if found[0].lstrip().startswith((b"print", b"except")):
        # In a file that parses, that line is inside a string.
        return not source.problem and bool(source.repairs)
    return not _BOTH.search(code)


@memo
def has_python_3_code(project: Project) -> bool:
    return any(_shows_python_3(code) for _, code in project.code)


@memo
def _is_python_2_part(project: Project, top: str) -> bool:
    """A Caffe or TensorFlow version in a folder of its own says nothing of the PyTorch one."""
    if has_python_3_code(project):
        return False
    if stated := _stated_versions(project, top) or _stated_versions(project, ""):
        return stated == {"2"}
    votes = [
        vote
        for part in {top, *(_parts_with_torch(project) or [""])}
        for vote in _votes(project, part)
    ]
    return sum(votes) >= _SHARE_THAT_SHOWS_IT * len(votes)


@memo
def _parts_with_torch(project: Project) -> set[str]:
    return {source.top_folder for source, code in project.code if b"import torch" in code}


@memo
def _votes(project: Project, top: str) -> list[bool]:
    inside = (entry for entry in project.code if entry[0].top_folder == top)
    return [_shows_python_2(source, code) for source, code in inside if code.strip()]


@memo
def _stated_versions(project: Project, folder: str) -> set[str]:
    found = set()
    for path in project.workspace.files:
        holder, _, name = path.rpartition("/")
        if holder == folder and name.lower().startswith("readme"):
            try:
                text = project.file(path).document.text
            except Unreadable:
                continue
            for major, also_3 in _STATED.findall(ABOUT_OTHERS.sub("", text)):
                found |= {major, "3"} if also_3 else {major}
    return found


def imports_future(source: Source, feature: str) -> bool:
    declared = source.index.declarations.get(feature, ())
    return any(isinstance(binding, ast.alias) for binding in declared)
