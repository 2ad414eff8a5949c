"""Describes the columns of a test file."""

import struct
from dataclasses import dataclass, field

from page_encodings import BINARY, BOOLEAN, DOUBLE, FIXED, FLOAT, INT32, INT64, INT96
from thrift import I8

REQUIRED, OPTIONAL, REPEATED = range(3)
LIST, MAP, VARIANT = {3: {}}, {2: {}}, {16: {1: I8(1)}}
UNITS = {"ms": 1, "us": 2, "ns": 3}

TYPES = {
    "bool": (BOOLEAN, None),
    "int32": (INT32, None),
    "int64": (INT64, None),
    "int96": (INT96, None),
    "float": (FLOAT, None),
    "double": (DOUBLE, None),
    "binary": (BINARY, None),
    "string": (BINARY, {1: {}}),
    "enum": (BINARY, {4: {}}),
    "json": (BINARY, {12: {}}),
    "bson": (BINARY, {13: {}}),
    "geometry": (BINARY, {17: {}}),
    "geography": (BINARY, {18: {}}),
    "null": (INT32, {11: {}}),
    "date": (INT32, {6: {}}),
    "uuid": (FIXED, {14: {}}, 16),
    "float16": (FIXED, {15: {}}, 2),
    "interval": (FIXED, None, 12, 21),
    "fixed4": (FIXED, None, 4),
    "uint64": (INT64, {10: {1: I8(64), 2: False}}),
    **{f"int{bits}": (INT32, {10: {1: I8(bits), 2: True}}) for bits in (8, 16)},
    **{f"uint{bits}": (INT32, {10: {1: I8(bits), 2: False}}) for bits in (8, 16, 32)},
    **{
        f"time_{u}": (INT32 if u == "ms" else INT64, {7: {1: False, 2: {i: {}}}})
        for u, i in UNITS.items()
    },
    **{f"timestamp_{u}": (INT64, {8: {1: False, 2: {i: {}}}}) for u, i in UNITS.items()},
    **{f"utc_{u}": (INT64, {8: {1: True, 2: {i: {}}}}) for u, i in UNITS.items()},
}


@dataclass
class Field:
    name: str
    physical: int = None
    logical: dict = None
    length: int = None
    converted: int = None
    repetition: int = OPTIONAL
    children: list = field(default_factory=list)
    id: int = None

    def elements(self):
        yield {
            1: self.physical,
            2: self.length,
            3: self.repetition,
            4: self.name,
            5: len(self.children) if self.physical is None else None,
            6: self.converted,
            9: self.id,
            10: self.logical,
        }
        for child in self.children:
            yield from child.elements()

    def paths(self):
        if self.physical is not None:
            return [[self]]
        return [[self, *path] for child in self.children for path in child.paths()]

    def physical_value(self, value):
        """Decimals are given as scaled integers, and half floats as floats."""
        if isinstance(value, int) and self.physical in (BINARY, FIXED):
            return value.to_bytes(self.length or value.bit_length() // 8 + 1, "big", signed=True)
        return (
            struct.pack("<e", value)
            if isinstance(value, float) and self.physical == FIXED
            else value
        )


def column(name, kind, repetition=OPTIONAL):
    return Field(name, *TYPES[kind], repetition=repetition)


def decimal(name, physical, precision, scale, length=None):
    return Field(name, physical, {5: {1: scale, 2: precision}}, length)


def group(name, *children, repetition=OPTIONAL, logical=None, converted=None):
    return Field(name, None, logical, None, converted, repetition, list(children))


def list_of(name, element):
    return group(name, group("list", element, repetition=REPEATED), logical=LIST)


def listed(items):
    """A Python list as the value of list_of(), whose element is named "element"."""
    return None if items is None else {"list": [{"element": item} for item in items]}


def shred(path, record, repeated=0, defined=0, depth=0):
    """Yields (repetition, definition, value) for one leaf of one row."""
    if not path:
        yield repeated, defined, record
        return
    node, value = path[0], record.get(path[0].name)
    if value is None or value == []:
        yield repeated, defined, None
    elif node.repetition == REPEATED:
        for index, item in enumerate(value):
            yield from shred(
                path[1:], item, depth + 1 if index else repeated, defined + 1, depth + 1
            )
    else:
        yield from shred(path[1:], value, repeated, defined + (node.repetition == OPTIONAL), depth)


def map_of(name, value, key="string"):
    pairs = group("key_value", column("key", key, REQUIRED), value, repetition=REPEATED)
    return group(name, pairs, logical=MAP)


def mapped(pairs):
    return {"key_value": [{"key": key, "value": value} for key, value in pairs]}
