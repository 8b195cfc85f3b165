"""Keeps the secrets in a URL out of everything that is shown or stored."""

import re
from urllib.parse import unquote

# A password may hold anything, even `/` and `@`. A lone user name is often a token, except for SSH.
_USERINFO = re.compile(r"(?:^(?![^/:]*://)|(?<=://))[^/:]*+:.*@|(?<=://)(?<!ssh://)[^/]*@")
_QUERY = re.compile(r"(https?://[^?#]*+)[?#][^']*", re.IGNORECASE)
_URL_IN_TEXT = re.compile(r"\b\w+://\S+")
_SHORTEST_SECRET = 4


def without_credentials(url: str) -> str:
    return _QUERY.sub(r"\1", _USERINFO.sub("", url))


def has_password(url: str) -> bool:
    return any(":" in userinfo for userinfo in _USERINFO.findall(url))


def scrub(message: str, url: str) -> str:
    """`message` without credentials, even where git or a server repeats a part of `url`."""
    message = message.replace(url, without_credentials(url))
    message = _URL_IN_TEXT.sub(lambda found: without_credentials(found[0]), message)
    userinfo = _USERINFO.search(url)
    secret = userinfo[0].split(":", 1)[-1] if userinfo else ""
    values = re.findall(r"[?&][^=&]*=([^&]+)", url)
    parts = {*re.split("[/@]", secret), *values}
    for part in sorted(parts | set(map(unquote, parts)), key=len, reverse=True):
        if len(part) >= _SHORTEST_SECRET:
            message = message.replace(part, "***")
    return message
