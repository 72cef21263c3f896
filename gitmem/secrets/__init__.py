"""Find credentials in text and redact them. Pure: no files, no network.

`detector.find` prepares a `page.Page`, runs five rules over it, and adds the `repeats` of
whatever they found. The less a value gives itself away, the more its surroundings must say:

    key_blocks   the rows of a private key
    tokens       a vendor's format, or a long random string
    structures   whatever stands in a password's place in a URL, a command or a cookie
    named        what one of the `labels` ("password", "PIN", "key") announces: in `assignments`,
                 `sentences`, `answers`, `tables`, `logins` or `seed_phrases`
    made_up      a word built as people build passwords

The rules share `values` (where one ends), `shapes` (what it looks like) and `words`.

    To teach it                      add to
    a vendor                         vendors.PREFIXES
    a label, in any language         words.LABELS
    a thing that a code opens        words.CODE_QUALIFIERS
    a word that leads to a value     words.LINKS
    a command that takes a password  structures.PLACES
    an innocent use of a label       words.HARMLESS_AFTER, or words.ORDINARY for an innocent value

Give each addition a line in tests/test_detector.py, and run benchmarks/secret_detection.py.
"""

from gitmem.secrets.detector import find
from gitmem.secrets.finding import Finding, fingerprint
from gitmem.secrets.redaction import decode, redact, redact_bytes, redact_together

__all__ = ["Finding", "decode", "find", "fingerprint", "redact", "redact_bytes", "redact_together"]
