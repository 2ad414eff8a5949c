"""Writes the Roaring bitmaps that Delta Lake and Iceberg keep deleted rows in."""

import base64
import itertools
import string
import struct
import zlib

BASE85 = string.digits + string.ascii_uppercase + string.ascii_lowercase + "!#$%&()*+-;<=>?@^_`{|}~"
Z85 = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"


def z85(data):
    return base64.b85encode(data, pad=True).decode().translate(str.maketrans(BASE85, Z85))


def container(rows, as_runs):
    if as_runs:
        runs = [list(run) for _, run in itertools.groupby(enumerate(rows), lambda p: p[1] - p[0])]
        pairs = b"".join(struct.pack("<HH", run[0][1], len(run) - 1) for run in runs)
        return struct.pack("<H", len(runs)) + pairs
    if len(rows) > 4096:
        return sum(1 << row for row in rows).to_bytes(8192, "little")
    return struct.pack(f"<{len(rows)}H", *rows)


def bitmap(rows, as_runs=False):
    """For rows below 2 ** 32."""
    by_key = itertools.groupby(sorted(rows), lambda row: row >> 16)
    parts = {key: [row & 0xFFFF for row in part] for key, part in by_key}
    count = len(parts)
    if as_runs and parts:
        out = struct.pack("<HH", 12347, count - 1) + b"\xff" * ((count + 7) // 8)
    else:
        out = struct.pack("<II", 12346, count)
    out += b"".join(struct.pack("<HH", key, len(part) - 1) for key, part in parts.items())
    bodies = [container(part, as_runs) for part in parts.values()]
    if not as_runs or count >= 4:
        offsets = itertools.accumulate(map(len, bodies), initial=len(out) + 4 * count)
        out += struct.pack(f"<{count}I", *list(offsets)[:-1])
    return struct.pack("<IQI", 1681511377, 1, 0) + out + b"".join(bodies)


def framed(data):
    return struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
