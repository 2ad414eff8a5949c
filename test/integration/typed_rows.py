"""Rows of many types, for the scripts that run other writers."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa

COLUMNS = {
    "small": (pa.int32(), lambda i: -i),
    "real": (pa.float32(), lambda i: i / 10),
    "double": (pa.float64(), lambda i: float("nan") if i == 44 else i / 3),
    "money": (pa.decimal128(20, 2), lambda i: Decimal(10**17 + i) + Decimal("0.99")),
    "text": (pa.string(), lambda i: "é" * 70 + str(i)),
    "bytes": (pa.binary(), lambda i: bytes([i, 255])),
    "flag": (pa.bool_(), lambda i: i < 50),
    "at": (pa.timestamp("us", "UTC"), lambda i: datetime(1969, 12, 31, 23, 59, 0, i * 99, UTC)),
    "clock": (pa.timestamp("us"), lambda i: datetime(2024, 1, 1, 0, 0, 0, i)),
    "list": (pa.list_(pa.int64()), lambda i: [i, None]),
    "map": (pa.map_(pa.string(), pa.int64()), lambda i: [("k", i)]),
    "inner": (pa.struct([("a", pa.int64())]), lambda i: {"a": i}),
    "part": (pa.string(), lambda i: ["a b/c%20+é", "x=y"][i % 2]),
    "day": (pa.date32(), lambda i: date(1969 + i // 60, 12, 31)),
}


def typed_rows(first):
    numbers = range(first, first + 40)
    columns = {
        name: pa.array([None if i % 7 == 3 else value(i) for i in numbers], kind)
        for name, (kind, value) in COLUMNS.items()
    }
    return pa.table({"id": pa.array(numbers), **columns})
