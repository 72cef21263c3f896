"""Private keys in PEM, OpenSSH, PGP and PuTTY form. Each row is a finding; the armour stays."""

from collections.abc import Iterator

from gitmem.secrets import shapes
from gitmem.secrets.finding import Finding
from gitmem.secrets.page import Page, regex

# A header, or the first bytes of an OpenSSH, Ed25519, EC or RSA key pasted without one.
_OPENING = (
    r"BEGIN [A-Z\d ]{0,20}(?:PRIVATE KEY|Static key)|Private-Lines: \d+"
    r"|(?=[A-Za-z\d+/]{40})(?=b3BlbnNzaC1rZXk|MC4CAQAw|MHcCAQEE|MII[A-Za-z\d+/]{2}[AQgw]IBA[AD])"
)
_HINTS = ("private", "static", "blbnnzac", "caq", "mii")
_SIGNS = ("PRIVATE KEY", "Static key", "Private-Lines", "b3BlbnNzaC1r", "CAQ", "MII")
# How far apart the parts of a key may be when it is pasted in several messages.
_LONGEST_GAP = 2000
_FULL_ROW = 40
_BETWEEN_ROWS = " \t\r\n>\"',+-#"


def find_key_blocks(page: Page) -> Iterator[Finding]:
    if not page.mentions(_HINTS) or not any(sign in page.text for sign in _SIGNS):
        return
    position = 0
    while opening := regex(_OPENING).search(page.text, position):
        rows = list(_rows(page.text, opening.end()))
        yield from rows
        position = rows[-1].end if rows else opening.end() + 1
    for closing in regex(r"-END [A-Z\d ]{0,20}PRIVATE KEY").finditer(page.text):
        yield from _rows_above(page.text, closing.start())


def _rows(text: str, position: int) -> Iterator[Finding]:
    last_row = position
    for piece in regex(r"-(?:END|BEGIN) |BEGIN |[A-Za-z\d+/=]+").finditer(text, position):
        if piece[0].endswith(" ") or piece.start() - last_row > _LONGEST_GAP:
            return
        if text.endswith(":", 0, piece.start()):
            continue
        is_near = piece.start() - last_row < 16
        adjoins = is_near and not text[last_row : piece.start()].strip(_BETWEEN_ROWS)
        closes = adjoins and regex(r"[\s>\"',+]{0,16}-+END").match(text, piece.end())
        if _is_row(piece[0], adjoins) or (closes and last_row > position):
            yield Finding(*piece.span(), "private-key")
            last_row = piece.end()


def _is_row(piece: str, adjoins: bool) -> bool:
    if len(piece) >= _FULL_ROW:
        return shapes.looks_random(piece) or (adjoins and not shapes.is_placeholder(piece))
    if not adjoins or piece.isdigit():
        return False
    return piece.endswith("=") or (len(piece) >= 8 and shapes.is_opaque(piece, 8))


def _rows_above(text: str, closing: int) -> Iterator[Finding]:
    """The end of a key whose beginning is elsewhere."""
    floor = max(0, closing - 8000)
    floor = max(floor, text.rfind("PRIVATE KEY", floor, closing))
    end = closing
    for piece in reversed(list(regex(r"[A-Za-z\d+/=]+").finditer(text, floor, closing))):
        if end - piece.end() > 16 or not _is_row(piece[0], adjoins=True):
            return
        yield Finding(piece.start(), piece.end(), "private-key")
        end = piece.start()
