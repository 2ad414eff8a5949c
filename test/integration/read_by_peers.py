"""Prints the rows that another reader finds in a file, as JSON, for each of some filters.

Usage: read_by_peers.py READER < [[PATH, COLUMN, OPERATOR, ROW]...]. A filter compares the column with
its value in the row of that id. Without a column, there is no filter.
"""

import datetime
import json
import operator
import sys
import uuid
from decimal import Decimal

OPERATORS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}


def as_json(value):
    """As to_jsonb() has it, but that each scalar is a string."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, bytes | uuid.UUID):
        return value.hex() if isinstance(value, bytes) else value.hex
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return (
        None if value is None else format(value, "f") if isinstance(value, Decimal) else str(value)
    )


def by_pyarrow(path, column, sign, value):
    import pyarrow.parquet as pq

    filters = [(column, sign, value)] if column else None
    return pq.read_table(path, filters=filters, page_checksum_verification=True).to_pylist()


def by_duckdb(path, column, sign, value):
    import duckdb

    where = f"WHERE {column} {sign} $2" if column else ""
    found = duckdb.execute(f"FROM read_parquet($1) {where}", [path, value][: 1 + bool(column)])
    return found.to_arrow_table().to_pylist()


def by_polars(path, column, sign, value):
    import polars

    rows = polars.scan_parquet(path)
    if column:
        rows = rows.filter(
            OPERATORS[sign](polars.col(column), polars.lit(value, rows.collect_schema()[column]))
        )
    return rows.collect().to_dicts()


if __name__ == "__main__":
    read, wholes, answers = globals()[f"by_{sys.argv[1]}"], {}, []
    for path, column, sign, row in json.load(sys.stdin):
        whole = wholes[path] = wholes.get(path) or read(path, None, None, None)
        found = read(path, column, sign, whole[row - 1][column]) if column else whole
        answers.append([one["id"] for one in found] if column else as_json(whole))
    json.dump(answers, sys.stdout)
