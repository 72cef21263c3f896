"""Agents' zstd frames carry no content size, so they are unpacked as streams."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import zstandard

from gitmem.sources.records import BadRecord

CHUNK = 1 << 14


def unpack_lines(file: BinaryIO) -> Iterator[bytes]:
    """Every line, each ending in a newline."""
    start: list[bytes] = []
    for chunk in _chunks(file):
        for piece in io.BytesIO(chunk):
            start.append(piece)
            if piece.endswith(b"\n"):
                yield b"".join(start)
                start.clear()
    if start:
        yield b"".join(start) + b"\n"


def unpack(data: bytes) -> bytes:
    return b"".join(_chunks(io.BytesIO(data)))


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
