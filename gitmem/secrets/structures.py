"""Credentials known by their place: in a URL, a command line, a header or a statement."""

from collections.abc import Iterator
from functools import cache

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import fits, read_value

_USER = r"""[ =]?["']?[^\s:"']{0,80}:"""
# Words that open a construct: the pattern that leads from there to its password.
_PLACES = {
    "curl wget http": rf" (?:-u|-U|-a|--user|--proxy-user|--auth){_USER}(?!/)",
    "mysql mysqldump mysqladmin mariadb unrar": r" -p(?=\S)",
    "sshpass login mongo mongosh mongodump mongorestore mosquitto useradd": r" -p ?",
    "sqlcmd bcp zip unzip ipmitool mosquitto": r" -P ?",
    "redis": r" -a | AUTH ",
    "ldapsearch ldapadd ldapmodify": r" -w ",
    "smbclient": r" -U ?[^\s%]{1,80}%",
    "keygen": r" -[NP] ",
    "openssl": r" pass:| -k ",
    "htpasswd": r"^ -\w{0,4}b\w{0,4} (?:\S{1,80} ){2}",
    "identified": r"""(?i)^ (?:with \w{1,40} )?by (?!'[\da-f]{12}')(?=['"]|\S+;)""",
    "machine": r"\slogin\s{1,9}\S{1,80}\s{1,9}password\s{1,9}",
    "auth httpbasicauth basicauth login networkcredential authenticate begin": (
        r"""^ ?=? ?\(["'][^"'\n]{1,80}["'], ?(?=["'])"""
    ),
    "getconnection connect": r"""^\([^,\n]{1,120}, ?["'][^"'\n]{1,80}["'], ?(?=["'])""",
    "securestring": r"""^ (?:-String )?(?=["'])""",
    "sqlplus": r"^ (?:-\w+ )*\w{1,40}/",
    "echo printf": r"""^ (?:-n )?(?:["']?\w+:(?=.*chpasswd)|(?=.*\|.*(?:sudo -S|-stdin|passwd)))""",
    "snmpwalk snmpget": r" -c ",
    "snmp": r"^-server community ",
    "requirepass masterauth": r"^ ",
    "nmcli": r" password ",
    "wpa": r"^;.*?\bP:",
}
_OPENERS = frozenset(" ".join(_PLACES).split())
_COOKIES = frozenset({"cookie", "cookies"})
_REACH = 240


def find_structures(page: Page) -> Iterator[Finding]:
    if "@" in page.text:
        yield from _url_passwords(page)
    yield from _colon_separated(page)
    yield from _placed_passwords(page)
    if page.present(_COOKIES):
        yield from _cookies(page)


def _is_password(value: str) -> bool:
    if fits("password", value, literal=True):
        return True
    # Nothing but a password stands here, so a name with digits is one too.
    parts = shapes.name_parts(value)
    is_example = not parts or parts[0] in words.LABELS["password"] or " " in value
    return (
        len(value) > 5 and shapes.has_digit(value) and not (is_example or shapes.is_stand_in(value))
    )


def _url_passwords(page: Page) -> Iterator[Finding]:
    for start, _ in page.occurrences(["://"]):
        user = regex(
            r"""([^\s:/"'`<{]{0,100})(?::(?!\d+/)([^\s"`]{1,200}))?@(?=[\w\[$<{])"""
        ).match(page.text, start + 3)
        if not user:
            continue
        if user[2] and "://" not in user[2] and _is_password(user[2]):
            yield Finding(*user.span(2), "password")
        elif shapes.is_opaque(user[1], 20):
            yield Finding(*user.span(1), "token")
    # Without a scheme, as database drivers, proxies and SIP have it.
    for host in regex(r"@(?:tcp\(|//|[\w-]{1,60}\.\w)").finditer(page.text):
        at = host.start()
        pair = regex(r"""(?:^|[\s"'=])([\w.-]++)[:/]([^\s:"/]+)$""").search(page.before(at, 100))
        if not pair or pair[1] in ("mailto", "sip", "xmpp"):
            continue
        is_certain = host[0] in ("@tcp(", "@//") and _is_password(pair[2])
        if is_certain or (not pair[2].islower() and shapes.is_unmistakable_password(pair[2])):
            yield Finding(at - len(pair[2]), at, "password")


def _placed_passwords(page: Page) -> Iterator[Finding]:
    for start, word in page.occurrences(page.present(_OPENERS)):
        start += len(word)
        command = page.text[start : start + _REACH]
        if (
            command[:1].isalpha()
            or page.before(start - len(word), 1).isalpha()
            or command[:1] == ":"
        ):
            continue
        if word != "machine":
            command = command.replace("\\\n", "  ").partition("\n")[0].partition(" && ")[0]
        for pattern in _leads(word):
            lead = regex(pattern).search(command)
            value = read_value(page.text, start + lead.end()) if lead else None
            if value and _is_password(value.text):
                yield Finding(value.start, value.end, "password")


@cache
def _leads(opener: str) -> list[str]:
    return [lead for openers, lead in _PLACES.items() if opener in openers.split()]


def _colon_separated(page: Page) -> Iterator[Finding]:
    """An Oracle address, a line of .pgpass or a proxy list, or an e-mail address and password."""
    for hint, lead in (
        (":thin:", r":thin:\w{1,60}/"),
        (":5432:", r":5432:[\w*-]{1,60}:[\w*-]{1,60}:"),
        (":", r"\.\d{1,3}:\d{2,5}:[A-Za-z][\w-]{2,60}:"),
        ("@", r"@(?:[\w-]{1,60}\.){1,4}[a-z]{2,10}(?::| / | )"),
    ):
        for match in regex(lead).finditer(page.text) if hint in page.text else ():
            value = read_value(page.text, match.end())
            if (
                value
                and "/" not in value.text
                and (
                    shapes.is_unmistakable_password(value.text)
                    or (hint != "@" and _is_password(value.text))
                )
            ):
                yield Finding(value.start, value.end, "password")


def _cookies(page: Page) -> Iterator[Finding]:
    position = 0
    for start, word in sorted(page.occurrences(page.present(_COOKIES))):
        position, end = max(position, start + len(word)), page.line_end(start, 4000)
        for cookie in regex(r"(?<![\w.-])([\w.-]++)=([\w%.:+/|~-]{16,}=*)").finditer(
            page.text, position, end
        ):
            is_tracker = cookie[1].startswith(("_g", "_fb")) or cookie[1] in (
                "id",
                "channel",
                "project",
            )
            if not is_tracker and shapes.is_opaque(cookie[2][:200].replace("%", ""), 16):
                yield Finding(*cookie.span(2), "cookie")
        position = max(position, end)
