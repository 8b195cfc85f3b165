"""Turns the tokens of one `print` statement into a call."""

from collections.abc import Iterator
from itertools import pairwise

from torchmigrate.sources.splices import Splice

from ._tokens import Statement, closing, split_at_commas


def as_call(statement: Statement, quote: str) -> list[Splice]:
    """Empty if the statement is a call already, or no print statement at all."""
    word, rest = statement[0], statement[1:]
    if not rest:
        return [Splice(word.end, word.end, "()")]
    ends_open = rest[-1].text == ","
    values = rest[:-1] if ends_open else rest
    is_bracketed = bool(values) and values[0].text == "(" and closing(values, 0) == len(values) - 1
    if not values or (is_bracketed and not ends_open) or rest[0].text in ("=", ".", ",", ":"):
        return []
    options = []
    if ends_open:
        is_spaced = not _ends_in_break(split_at_commas(values)[-1])
        options.append(f"end={quote}{' ' * is_spaced}{quote}")
    if values[0].text == ">>":
        target = split_at_commas(values[1:])[0]
        options.append("file=" + "".join(_spaced(target)))
        values = values[len(target) + 2 :]
    elif is_bracketed and len(values) > 2 and values[-2].text != ",":
        return [
            Splice(word.end, values[0].start, ""),
            Splice(values[-1].start, rest[-1].end, _ending(options)),
        ]
    if not values:
        return [Splice(word.end, rest[-1].end, f"({', '.join(options)})")]
    return [
        Splice(word.end, values[0].start, "("),
        *_joins(values),
        Splice(values[-1].end, rest[-1].end, _ending(options)),
    ]


def _ends_in_break(value: Statement) -> bool:
    """After a line break or a tab, Python 2 put no space."""
    is_text = len(value) == 1 or (len(value) > 1 and value[1].text == "%")
    text = value[0].text.rstrip("'\"") if is_text and value[0].kind == "string" else ""
    return text.endswith(("\\n", "\\t")) and not text.startswith("r")


def _joins(values: Statement) -> Iterator[Splice]:
    for before, after in pairwise(split_at_commas(values)):
        if after and _ends_in_break(before):
            is_text = len(after) == 1 and after[0].kind == "string"
            yield Splice(before[-1].end, after[0].start, " + " if is_text else " + str(")
            if not is_text:
                yield Splice(after[-1].end, after[-1].end, ")")


def _ending(options: list[str]) -> str:
    return "".join(f", {option}" for option in options) + ")"


def _spaced(tokens: Statement) -> list[str]:
    gaps = [False, *(second.start > first.end for first, second in pairwise(tokens))]
    return [" " * gap + token.text for gap, token in zip(gaps, tokens, strict=False)]
