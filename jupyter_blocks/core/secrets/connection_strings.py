"""Finding the passwords in connection strings.

`password=…` alone is ordinary text, as in a query or a program. It counts only beside other parts of a connection.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator

REACH = 500  # characters around a password in which the rest of its connection is looked for
_FLAGS = re.IGNORECASE | re.VERBOSE

_HOST = r"(?: localhost | (?:[\w-]{1,63}\.){1,9}[a-z]{2,20} | \d{1,3}(?:\.\d{1,3}){3} )"
_ORACLE_ADDRESS = rf"@ (?: // | tcps?:// | \(description | [\w.-]{{1,256}}:\d{{4,5}}\b | {_HOST}/\w )"
# All output passes through here, so each pattern comes with a sign of it that is quick to look for in lower case.
_BEFORE_ADDRESS = [
    # scheme://user:password@host. A port is no password, and only a web address cannot have a slash in one.
    (
        "://",
        r""":// [^\s/:?#]{0,256} : (?!\d{1,5}[?#"',;)>])
        (?P<password> [^\s/@]{1,256} (?:@[^\s/@"',;?<>]{1,99}){0,3} ) @""",
    ),
    ("://", r""":// (?<!http://)(?<!https://) [\w.-]{1,256} : (?!\d{1,5}\b) (?P<password> [^\s@"',;]{1,256} ) @"""),
    # Oracle's user/password@service, where the words around it tell it from a name such as owner/project@v2
    (
        "jdbc:oracle | sqlplus | sqlldr | expdp | impdp",
        r"""(?: jdbc:oracle:\w{1,9}: | \b(?:sqlplus|sqlldr|expdp|impdp)(?:\ -\w{1,9}){0,3}\ ["']? ) [\w$#]{1,128} /
        (?P<password> "[^"\n]{1,256}" | [^\s@]{1,256} ) @""",
    ),
    (
        _ORACLE_ADDRESS,
        rf"""(?<![\w/.:@$#-]) [\w$#]{{1,128}} / (?P<password> "[^"\n]{{1,256}}" | [^\s/@]{{1,256}} )
        {_ORACLE_ADDRESS}""",
    ),
    # MySQL's driver for Go
    (r"@ (?:tcp|unix)\(", r"""(?<![\w.-]) [\w.-]{1,128} : (?P<password> \S{1,256} ) @ (?:tcp|unix)\("""),
]
_PASSWORDS_BEFORE_ADDRESS = [
    (re.compile(sign, re.VERBOSE), re.compile(pattern, _FLAGS)) for sign, pattern in _BEFORE_ADDRESS
]

_KEY_SIGNS = ("passw", "pwd", "account", "shared", "secret", "motherduck", "sig=")
_SECRET_KEY = re.compile(
    r"""(?: password | passwd | pwd | account_?key | shared_?access_?(?:key|signature) | client_?secret
        | motherduck_token | (?<=[?&])sig ) (?: \ ?=(?!=)\ ? | (?P<escaped>%3D) )""",
    _FLAGS,
)
_KEY_LETTERS = string.ascii_letters + string.digits + "_."
_QUOTED = r"""\{(?:[^}\n]|\}\})*\} | "(?:[^"\n]|"")*" | '(?:[^'\\\n]|''|\\.)*' """

# key=value;key=value: ODBC, ADO.NET, OLE DB, Azure, PDO and JDBC for SQL Server
_OTHER_PAIR = re.compile(
    r"""(?<![\w.-]) (?: server | data\ ?source | host(?:name)? | address | driver | dsn | dbq | provider | database
        | dbname | initial\ catalog | uid | user(?:\ ?id|\ ?name)? | \w{0,20}endpoint | account(?:name)? ) \ ?=
        | jdbc:""",
    _FLAGS,
)
_AFTER_SEMICOLON = re.compile(r";\s*(?:[a-z]+[ :]){0,3}\Z", _FLAGS)
_UP_TO_SEMICOLON = re.compile(rf"""(?:{_QUOTED})(?=\s*(?:[;"']|$)) | [^;\n]*[^;\s]""", _FLAGS | re.MULTILINE)
_UP_TO_CLOSING_QUOTE = re.compile(r""".+?(?=["'][\s,)}\]]|["']?$)""")
_STATEMENT = re.compile(r"""[\w.]+[(\[].*[)\]]|["'].*["']""")

# key=value key=value: libpq and JAAS
_LIBPQ_KEY = r"(?:host|hostaddr|port|dbname|user|username|service|sslmode)\ ?=\ ?"
_LIBPQ_VALUE = rf"""(?: {_QUOTED} | [^\s,"']+ )"""
_LIBPQ_BEFORE = re.compile(rf"(?<![\w.-]) {_LIBPQ_KEY} {_LIBPQ_VALUE} (?:\ +\w+={_LIBPQ_VALUE})* (?<!;)\ +\Z", _FLAGS)
_LIBPQ_AFTER = re.compile(rf"(?<![,;]) (?:\ +\w+={_LIBPQ_VALUE})*? \ +{_LIBPQ_KEY}", _FLAGS)
_UP_TO_SPACE = re.compile(rf"""{_QUOTED} | \S*[^\s"')]""", _FLAGS)

# An option of an address: ?password=, or ,password= as for Redis and Teradata
_ADDRESS_BEFORE = re.compile(r"(?:://|jdbc:)\S*[?&;,:/]\Z | \w:\d{2,5},(?:\w+=[^\s,]*,)*\Z", _FLAGS)
_UP_TO = {"&": re.compile(r"""[^\s&]*[^\s&"'),]"""), ",": re.compile(r"""[^\s,]*[^\s,"')]""")}
_UP_TO_ESCAPED_SEMICOLON = re.compile(r"""(?:(?!%3B)[^\s&"'])+""", re.IGNORECASE)

_PLACEHOLDER = re.compile(r"\{\{|\$\{\w+\}|%s\b|%\(\w+\)s|<[\w -]+>|\?(?!\w)")


def password_spans(text: str) -> list[tuple[int, int]]:
    """Where the passwords are, in order. Spans may overlap. A template's placeholder is no password."""
    if "=" not in text and "@" not in text:
        return []
    lowered = text.lower()
    spans = [*_in_options(text)] if any(sign in lowered for sign in _KEY_SIGNS) else []
    for sign, pattern in _PASSWORDS_BEFORE_ADDRESS if "@" in text else ():
        if sign.search(lowered):
            spans += [match.span("password") for match in pattern.finditer(text)]
    return sorted(span for span in spans if not _PLACEHOLDER.match(text, span[0]))


def _in_options(text: str) -> Iterator[tuple[int, int]]:
    for key in _SECRET_KEY.finditer(text):
        before = text[max(0, key.start() - REACH) : key.start()].rstrip(_KEY_LETTERS)
        after = text[key.end() : key.end() + 4 * REACH]
        value = _value_after(key, before, after)
        if value is not None:
            yield key.end(), key.end() + value.end()


def _value_after(key: re.Match[str], before: str, after: str) -> re.Match[str] | None:
    """The key's value, if the key is part of a connection string."""
    if key["escaped"]:  # an ODBC string inside a URL
        return _UP_TO_ESCAPED_SEMICOLON.match(after) if "://" in before else None
    if key[0].lower() == "sig=" and "sv=" not in before + after:  # Azure's signatures come with a version
        return None
    if before.endswith(("?", "&", ",", "/")) and (_ADDRESS_BEFORE.search(before) or "md:" in before):
        return _UP_TO["&" if before.endswith(("?", "&")) else ","].match(after)
    value = _UP_TO_SEMICOLON.match(after)
    if value is not None and _is_among_pairs(key[0], before, value[0], after[value.end() :]):
        is_open_ended = value[0][0] not in "{\"'" and not after.startswith(";", value.end())
        return _UP_TO_CLOSING_QUOTE.match(value[0]) if is_open_ended else value
    if key[0] == "PWD=":  # between spaces it is a shell's folder
        return None
    value = _UP_TO_SPACE.match(after)
    if value is not None and (_LIBPQ_BEFORE.search(before) or _LIBPQ_AFTER.match(after, value.end())):
        return value
    return None


def _is_among_pairs(key: str, before: str, value: str, after: str) -> bool:
    if key.endswith(" ") and key.islower() and _STATEMENT.fullmatch(value):  # a program's `password = ask();`
        return False
    if _AFTER_SEMICOLON.search(before):
        return bool(_OTHER_PAIR.search(before) or _OTHER_PAIR.search(after) or _ADDRESS_BEFORE.search(before))
    starts_it = not before.strip() or before.endswith(("\n", '"', "'", ":"))
    return starts_it and after.startswith(";") and bool(_OTHER_PAIR.search(after) or "jdbc:" in before)
