"""What a codemod is: a docstring, the code that it wants to see, and what it says about it."""

import ast
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Repairer, Source


class Region(NamedTuple):
    """A span of a file that is not Python, as offsets into its document's text."""

    source: Source
    start: int
    end: int


class Fix:
    """A fault at a node, with the edits that mend it: all of them apply, or none.

    The message says what is wrong. Equal edits from several fixes apply once. A `sure` fix cannot
    change code that runs today, so it needs no evidence of the release.
    """

    def __init__(
        self,
        at: ast.AST,
        message: str,
        *edits: Edit,
        effect: Effect | None = None,
        sure: bool = False,
    ) -> None:
        self.at = at
        self.message = message
        self.edits = edits
        self.effect = effect
        self.sure = sure


class Report(NamedTuple):
    """A fault that is left for a person: what is wrong, and what to do."""

    at: ast.AST | Region
    message: str
    remedy: str
    effect: Effect | None = None


Outcomes = Iterable[Fix | Report]
Handler = TypeVar("Handler", bound=Callable[[Any], Outcomes])


class Trigger(Enum):
    REFERENCE = auto()
    CALL = auto()
    METHOD = auto()
    ATTRIBUTE = auto()
    KEYWORD = auto()
    IMPORT = auto()
    NODE = auto()
    PROJECT = auto()


class Subscription(NamedTuple):
    trigger: Trigger
    key: Any
    handle: Callable[[Any], Outcomes]


class Codemod:
    """Named after its file. The docstring is a commit subject, the reason, a diff, and limits.

    `needs` is the oldest torch on which the new code runs. `only_before` gates a change that
    is right only for code older than that release: newer code is not looked at, and where the
    release is unknown, fixes become advice. `applies` is any other test of the whole project.
    """

    def __init__(
        self,
        module: str,
        docstring: str | None,
        effect: Effect,
        *,
        needs: str | None = None,
        only_before: str | None = None,
        applies: Callable[[Project], bool] = lambda project: True,
    ) -> None:
        *_, self.family, stem = module.split(".")
        self.name = stem.replace("_", "-")
        title, _, self.description = (docstring or "").strip().partition("\n\n")
        self.title = title.removesuffix(".")
        self.reason = self.description.partition("```")[0].strip()
        self.effect = effect
        self.needs = needs
        self.only_before = only_before
        self.applies = applies
        self.subscriptions: list[Subscription] = []
        self.repairer: Repairer | None = None

    def on_reference(self, *dotted: str) -> Callable[[Handler], Handler]:
        """Each name or attribute that means one of these library objects, called or not."""
        return self._on(Trigger.REFERENCE, dotted)

    def on_call(self, *dotted: str) -> Callable[[Handler], Handler]:
        """Each `ast.Call` of one of these library objects. Builtins are `builtins.print`."""
        return self._on(Trigger.CALL, dotted)

    def on_method(self, *names: str) -> Callable[[Handler], Handler]:
        """Each `ast.Call` of the form `x.name(...)`, where `x` is not a module."""
        return self._on(Trigger.METHOD, names)

    def on_attribute(self, *names: str) -> Callable[[Handler], Handler]:
        """Each `ast.Attribute` with one of these names, read or written."""
        return self._on(Trigger.ATTRIBUTE, names)

    def on_keyword(self, *names: str) -> Callable[[Handler], Handler]:
        """Each `ast.keyword` with one of these names."""
        return self._on(Trigger.KEYWORD, names)

    def on_import(self, *dotted: str) -> Callable[[Handler], Handler]:
        """Each `ast.alias` that imports one of these, or something inside it."""
        return self._on(Trigger.IMPORT, dotted)

    def on_node(self, *types: type[ast.AST]) -> Callable[[Handler], Handler]:
        """Each node of these types. The costliest trigger, so test cheap things first."""
        return self._on(Trigger.NODE, types)

    def on_project(self, handle: Handler) -> Handler:
        """The `Project`, once."""
        return self._on(Trigger.PROJECT, [None])(handle)

    def on_unparsable_text(self, repairer: Repairer) -> Repairer:
        """The text of a file that does not parse. Such a codemod has no other trigger."""
        self.repairer = repairer
        return repairer

    def _on(self, trigger: Trigger, keys: Iterable[Any]) -> Callable[[Handler], Handler]:
        def subscribe(handle: Handler) -> Handler:
            self.subscriptions += [Subscription(trigger, key, handle) for key in keys]
            return handle

        return subscribe
