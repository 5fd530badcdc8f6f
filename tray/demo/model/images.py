"""Small images to attach to a prompt."""

import base64
import itertools
import struct
import zlib

_SIDE = 16
_colours = itertools.count()


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def new_image() -> dict[str, str]:
    """A part of a prompt. Each has a colour of its own, since DSH stores equal images once."""
    row = b"\0" + next(_colours).to_bytes(3, "big") * _SIDE
    header = _png_chunk(b"IHDR", struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 2, 0, 0, 0))
    png = b"\x89PNG\r\n\x1a\n" + header + _png_chunk(b"IDAT", zlib.compress(row * _SIDE)) + _png_chunk(b"IEND", b"")
    return {"type": "image", "mediaType": "image/png", "data": base64.b64encode(png).decode()}
