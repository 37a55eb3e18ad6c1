"""Looking for a secret in source code, where no schema says what is one. The code need not parse."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ...core.language import tr
from ...core.secrets.redaction import MASK
from ..encoding.masking import SECRET_NAME, masked

SHORTEST = 6
_KEY = re.compile(
    r"\b(?:sk|rk)[-_](?=[\w-]{0,200}\d)[\w-]{20,}|\b(?:gh[pousr]|github_pat|hf|glpat)[-_](?=\w{0,200}[A-Z\d])\w{20,}"
    r"|\bxox[abp]-[\w-]{10,}|\bA[KS]IA[A-Z0-9]{16}|\bAIza[\w-]{35}|(?<=Bearer )[\w.=-]{16,}"
    r"|(?<=PRIVATE KEY-----)[\w\s+/=\\]{40,}"
)
# A variable, keyword, default or key that is given a quoted text
_NAMED_TEXT = re.compile(
    r"""(?<![\w-]) (?P<name>[\w-]{1,80}) (?: ["']\]?\ *[:=] | (?:\ *:[^=\n,]{1,60})?\ *= ) \ *
    [rb]? (?P<quote>["']) (?P<text>[^"'\n]{1,2000}) (?P=quote)""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"[<\[{$].*|[A-Z_]+|\*+")  # `<pad>`, `{{ key }}`, or the name of a variable


def is_secret(name: str, value: object) -> bool:
    """Whether the name of a variable, parameter or key says that this text is one."""
    is_long = isinstance(value, str) and len(value) >= SHORTEST and not _PLACEHOLDER.fullmatch(value)
    return is_long and SECRET_NAME.search(name.replace("-", "_")) is not None


def without_secrets(code: str) -> str:
    """With stars for known secrets, those in the environment, keys of well-known forms, and texts named as secret."""
    named = [each["text"] for each in _NAMED_TEXT.finditer(code) if is_secret(each["name"], each["text"])]
    inherited = [value for name, value in os.environ.items() if is_secret(name.replace("_KEY", "_SECRET"), value)]
    for secret in (*named, *inherited):
        code = code.replace(secret, MASK)
    return _KEY.sub(MASK, masked(code))


class Secret(NamedTuple):
    place: str
    line: int

    @property
    def reason(self) -> str:
        return tr("Its code holds a secret, in {place}. Use a credential instead.", place=self.place)


def secret_in(code: str) -> Secret | None:
    """The first one."""
    lines = zip(code.split("\n"), without_secrets(code).split("\n"), strict=False)
    for number, (written, safe) in enumerate(lines, 1):
        if written != safe:
            named = next((each["name"] for each in _NAMED_TEXT.finditer(safe) if MASK in each["text"]), None)
            return Secret(named or tr("the line {line}", line=safe.strip()[:80]), number)
    return None
