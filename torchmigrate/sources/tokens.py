"""Finds strings, comments and round brackets in text, which need not parse."""

import re

STRING = (
    r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*\""""
)
TOKEN = re.compile(rf"{STRING}|(?P<comment>#[^\r\n]*)|(?P<bracket>[()])", re.DOTALL)


def comment_tokens(code: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(code) if token["comment"]] if "#" in code else []


def comments_in(code: str) -> list[str]:
    return [token[0].rstrip() for token in comment_tokens(code)]


def is_code_at(code: str, offset: int) -> bool:
    """Whether an offset lies outside strings and comments."""
    tokens = TOKEN.finditer(code)
    covering = next((token for token in tokens if token.end() > offset), None)
    return not covering or covering.start() >= offset or bool(covering["bracket"])
