"""Turns the tokens of one `print` statement into a call."""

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
        breaks_line = values[-1].kind == "string" and values[-1].text.rstrip("'\"").endswith("\\n")
        options.append(f"end={quote}{'' if breaks_line else ' '}{quote}")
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
        Splice(values[-1].end, rest[-1].end, _ending(options)),
    ]


def _ending(options: list[str]) -> str:
    return "".join(f", {option}" for option in options) + ")"


def _spaced(tokens: Statement) -> list[str]:
    gaps = [False, *(second.start > first.end for first, second in pairwise(tokens))]
    return [" " * gap + token.text for gap, token in zip(gaps, tokens, strict=False)]
