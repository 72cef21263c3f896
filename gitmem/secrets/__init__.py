"""Find credentials in text and redact them. Pure: no files, no network."""

from gitmem.secrets.detector import find
from gitmem.secrets.finding import Finding, fingerprint
from gitmem.secrets.redaction import decode, redact, redact_bytes, redact_together

__all__ = ["Finding", "decode", "find", "fingerprint", "redact", "redact_bytes", "redact_together"]
