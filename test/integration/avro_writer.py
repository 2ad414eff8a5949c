"""Writes Avro container files, which Iceberg's manifests are."""

import json
import struct
import zlib

import page_encodings

SYNC = bytes(range(16))


def long(number):
    return page_encodings.varint(number << 1 ^ number >> 63)


def sized(data):
    data = data.encode() if isinstance(data, str) else data
    return long(len(data)) + data


def encode(schema, value):
    if isinstance(schema, list):
        return long(0) if value is None else long(1) + encode(schema[1], value)
    kind = schema if isinstance(schema, str) else schema["type"]
    if kind == "record":
        return b"".join(encode(f["type"], value.get(f["name"])) for f in schema["fields"])
    if kind == "array":
        items = b"".join(encode(schema["items"], item) for item in value)
        return (long(len(value)) + items if value else b"") + long(0)
    if kind in ("float", "double"):
        return struct.pack(f"<{kind[0]}", value)
    if kind in ("boolean", "fixed"):
        return value if kind == "fixed" else bytes([value])
    return long(value) if kind in ("int", "long") else sized(value)


def record(name, *fields):
    """Each field is an id, a name and a type. All may be null."""
    described = [{"name": n, "field-id": i, "type": ["null", kind]} for i, n, kind in fields]
    return {"type": "record", "name": name, "fields": described}


def array(items):
    return {"type": "array", "items": items}


def compress(codec, data):
    if codec == "snappy":
        return page_encodings.CODECS["snappy"][1](data) + struct.pack(">I", zlib.crc32(data))
    return zlib.compress(data, wbits=-15) if codec == "deflate" else data


def container(schema, records, codec="deflate", block_records=100):
    header = {"avro.schema": json.dumps(schema), "avro.codec": codec}
    out = b"Obj\1" + long(len(header))
    out += b"".join(sized(key) + sized(value) for key, value in header.items()) + long(0) + SYNC
    for first in range(0, len(records), block_records):
        block = records[first : first + block_records]
        data = compress(codec, b"".join(encode(schema, item) for item in block))
        out += long(len(block)) + sized(data) + SYNC
    return out
