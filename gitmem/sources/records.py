"""Decode one JSON record, with errors that never quote it."""

import json
import re
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

MAX_RECORD_BYTES = 64 * 2**20
OVERSIZED = f"a record of over {MAX_RECORD_BYTES >> 20} MB is skipped"
NULL = msgspec.Raw(b"null")

_any = msgspec.json.Decoder()
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadRecord(Exception):
    """The cause, in words that are safe to print."""


class Garbled(BadRecord):
    """Not JSON at all, as when a line is still being written."""


def decode(data: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            return decoder.decode(_mend(bytes(data)))
    except msgspec.ValidationError:
        raise BadRecord("a record of an unknown shape") from None
    except UnicodeError:
        raise Garbled("not UTF-8 text") from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Garbled("not valid JSON") from None


def decode_any(data: bytes) -> Any:
    return decode(data, _any)


def _mend(data: bytes) -> bytes:
    """JavaScript writes half a surrogate pair when it cuts a string; msgspec refuses those."""
    value = json.loads(data.decode("utf-8-sig"), strict=False, parse_constant=lambda _: None)
    return _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)).encode()


def iso_time(text: str) -> datetime:
    return _plausible(datetime.fromisoformat(text))


def _plausible(time: datetime) -> datetime:
    """Go writes no time as the year 1, and milliseconds can pass for an ISO day in the 1700s."""
    if not 1900 <= time.year < 9000:
        raise ValueError
    return time


def parse_time(stamp: object) -> datetime:
    """An agent's timestamp: ISO 8601 in UTC, or milliseconds since 1970."""
    try:
        if isinstance(stamp, int | float):
            return _plausible(datetime.fromtimestamp(stamp / 1000, UTC))
        time = iso_time(str(stamp))
    except (ValueError, OverflowError, OSError):
        raise BadRecord("a message without a valid time") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
