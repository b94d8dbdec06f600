"""The parts of a PNG file. Cheap to import, because the command line uses it too."""

import zlib


def chunk(kind: bytes, content: bytes = b"") -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


END = chunk(b"IEND")
