"""A table of events whose columns each suit another way of skipping data."""

import functools

import page_encodings as enc
from parquet_schema import column
from parquet_writer import Layout, file_bytes

ROWS = 40_000
FIELDS = [
    column("id", "int64"),
    column("ts", "timestamp_us"),
    column("key", "string"),
    column("name", "string"),
    column("kind", "string"),
    column("noise", "int32"),
    column("body", "string"),
]


@functools.cache
def event_file(has_index=True, group_rows=4000):
    rows = [
        {
            "id": i,
            "ts": i * 60 * 10**6,
            "key": f"k{i * 7919 % ROWS}",
            "name": f"n{i:05}",
            "noise": i * 7919 % ROWS,
            "kind": "rare" if i == 12345 else "az"[i % 2],
            "body": f"{i:050}",
        }
        for i in range(ROWS)
    ]
    layout = Layout(
        group_rows=group_rows,
        page_entries=200,
        page_index=has_index,
        bloom=has_index,
        encoding_stats=has_index,
        encoding=lambda leaf: enc.DICTIONARY if leaf.name == "kind" else enc.PLAIN,
    )
    return file_bytes(FIELDS, rows, layout)


def numbers_file(*numbers):
    """A file of one integer column, n."""
    return file_bytes([column("n", "int32")], [{"n": n} for n in numbers], Layout())
