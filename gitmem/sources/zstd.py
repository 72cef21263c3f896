"""Agents' zstd frames carry no content size, so they are unpacked as streams."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import zstandard

from gitmem.sources.records import MAX_RECORD_BYTES, OVERSIZED, BadRecord

CHUNK = 1 << 10  # each can unpack to 32,768 times its size


def unpack_lines(file: BinaryIO) -> Iterator[bytes]:
    """Every line, each ending in a newline. Of an oversized one, only enough to tell that it is."""
    start: list[bytes] = []
    size = 0
    for chunk in _chunks(file):
        for piece in io.BytesIO(chunk):
            if size <= MAX_RECORD_BYTES:
                start.append(piece)
                size += len(piece)
            if piece.endswith(b"\n"):
                yield b"".join(start)
                start, size = [], 0
    if start:
        yield b"".join(start) + b"\n"


def unpack(data: bytes) -> bytes:
    unpacked = bytearray()
    for chunk in _chunks(io.BytesIO(data)):
        unpacked += chunk
        if len(unpacked) > MAX_RECORD_BYTES:
            raise BadRecord(OVERSIZED)
    return bytes(unpacked)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    # `stream_reader` takes a cut-off frame for the end of the file.
    context = zstandard.ZstdDecompressor()
    frame = context.decompressobj()
    data = b""
    while data := data or file.read(CHUNK):
        if frame.eof:
            frame = context.decompressobj()
        try:
            yield frame.decompress(data)
        except zstandard.ZstdError:
            raise BadRecord("damaged zstd data") from None
        data = frame.unused_data
    if not frame.eof:
        raise BadRecord("zstd data that is cut short")
