"""Credentials known by their place: in a URL, a command line, a header or a statement."""

from collections.abc import Callable, Iterator
from functools import cache

from gitmem.secrets import shapes, words
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex
from gitmem.secrets.values import fits, read_value

_USER = r"""[ =]?["']?[^\s:"']{0,80}:"""
# Words that open a construct: the pattern that leads from there to its password.
PLACES = {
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
_OPENERS = frozenset(" ".join(PLACES).split())
_COOKIES = frozenset({"cookie", "cookies"})
_COOKIE = r"(?<![\w.-])(?P<name>[\w.-]++)=(?P<value>[\w%.:+/|~-]{16,}=*)"
_HARMLESS_COOKIE = r"_g|_fb|(?:id|channel|project)$"
_URL_ACCOUNT = (
    r"""(?P<user>[^\s:/"'`<{]{0,100})(?::(?!\d+/)(?P<password>[^\s"`]{1,200}))?@(?=[\w\[$<{])"""
)
# What comes before a password, and nothing else, in a line of fields.
_FIELDS = (
    r":thin:\w{1,60}/",  # an Oracle address
    r":5432:[\w*-]{1,60}:[\w*-]{1,60}:",  # .pgpass
    r"\.\d{1,3}:\d{2,5}:[A-Za-z][\w-]{2,60}:",  # a list of proxies
)
_AFTER_EMAIL = r"@(?:[\w-]{1,60}\.){1,4}[a-z]{2,10}(?::| / | )"
_REACH = 240


def find_structures(page: Page) -> Iterator[Finding]:
    if "@" in page.text:
        yield from _url_passwords(page)
        yield from _after(page, _AFTER_EMAIL, shapes.is_unmistakable_password)
    for fields in _FIELDS if ":" in page.text else ():
        yield from _after(page, fields, _is_password)
    yield from _placed_passwords(page)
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
        account = regex(_URL_ACCOUNT).match(page.text, start + 3)
        if not account:
            continue
        password = account["password"]
        if password and "://" not in password and _is_password(password):
            yield Finding(*account.span("password"), "password")
        elif shapes.is_opaque(account["user"], 20):
            yield Finding(*account.span("user"), "token")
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
        end = start + len(word)
        command = page.text[end : end + _REACH]
        if command[:1].isalpha() or command[:1] == ":" or page.text[start - 1 : start].isalpha():
            continue
        if word != "machine":
            command = command.replace("\\\n", "  ").partition("\n")[0].partition(" && ")[0]
        for pattern in _leads(word):
            lead = regex(pattern).search(command)
            value = read_value(page.text, end + lead.end()) if lead else None
            if value and _is_password(value.text):
                yield Finding(value.start, value.end, "password")


@cache
def _leads(opener: str) -> list[str]:
    return [lead for openers, lead in PLACES.items() if opener in openers.split()]


def _after(page: Page, lead: str, is_password: Callable[[str], bool]) -> Iterator[Finding]:
    for match in regex(lead).finditer(page.text):
        value = read_value(page.text, match.end())
        if value and "/" not in value.text and is_password(value.text):
            yield Finding(value.start, value.end, "password")


def _cookies(page: Page) -> Iterator[Finding]:
    position = 0
    for start, word in sorted(page.occurrences(page.present(_COOKIES))):
        position, end = max(position, start + len(word)), page.line_end(start, 4000)
        for cookie in regex(_COOKIE).finditer(page.text, position, end):
            is_opaque = shapes.is_opaque(cookie["value"][:200].replace("%", ""), 16)
            if is_opaque and not regex(_HARMLESS_COOKIE).match(cookie["name"]):
                yield Finding(*cookie.span("value"), "cookie")
        position = max(position, end)
