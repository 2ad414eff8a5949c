"""
Usage: make_big_tables.py delta|iceberg EVENTS DIRECTORY
Writes the tables for bench/table_formats.py. It runs under the Python that has that format's library.
"""

import json
import random
import shutil
import struct
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).parent / "integration"))

from delta_tables import DeltaTable, protocol, removal  # noqa: E402

FILES, COMMITS, LISTED_FILES = 1000, 100, 100_000
LISTED_COLUMNS = {"id": "long", "a": "long", "b": "long", "c": "long"}


def write_folder(events, folder):
    table = pq.read_table(events)
    rows = len(table) // FILES
    folder.mkdir(parents=True)
    for i in range(FILES):
        pq.write_table(table.slice(i * rows, rows), folder / f"part-{i:04}.parquet")
    return rows


def write_delta(events, out):
    import deltalake

    rows = write_folder(events, out / "folder")
    for name in "delta", "deleted":
        shutil.copytree(
            out / "folder", out / name, copy_function=lambda a, b: Path(b).hardlink_to(a)
        )
        deltalake.convert_to_deltalake(out / name)
    commit = (out / "deleted/_delta_log" / f"{0:020}.json").read_text()
    added = [action for action in map(json.loads, commit.splitlines()) if "add" in action]
    table, rng = DeltaTable(out / "deleted"), random.Random(1)
    again = [table.with_vector(action, rng.sample(range(rows), rows // 100)) for action in added]
    table.version = 0
    table.commit(protocol("deletionVectors", "timestampNtz"), *map(removal, added), *again)

    schema = pa.schema(dict.fromkeys(LISTED_COLUMNS, pa.int64()))
    deltalake.DeltaTable.create(out / "delta_commits", schema)
    table = DeltaTable(out / "delta_commits")
    table.version = 0
    for first in range(0, LISTED_FILES, LISTED_FILES // COMMITS):
        table.commit(*map(listed_add, range(first, first + LISTED_FILES // COMMITS)))
    shutil.copytree(out / "delta_commits", out / "delta_checkpoint")
    deltalake.DeltaTable(out / "delta_checkpoint").create_checkpoint()


def listed_add(i):
    ends = {"minValues": 10 * i, "maxValues": 10 * i + 9, "nullCount": 0}
    stats = {"numRecords": 10} | {key: dict.fromkeys(LISTED_COLUMNS, n) for key, n in ends.items()}
    add = {"path": f"part-{i:032}.parquet", "partitionValues": {}, "stats": json.dumps(stats)}
    return {"add": add | {"size": 1000, "modificationTime": 0, "dataChange": True}}


def write_iceberg(out):
    from pyiceberg.catalog import load_catalog
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record

    catalog = load_catalog("bench", uri="sqlite:///:memory:", warehouse=f"file://{out}")
    catalog.create_namespace("iceberg")
    files = sorted(map(str, (out / "folder").iterdir()))
    catalog.create_table("iceberg.events", pq.read_schema(files[0])).add_files(files)

    table = catalog.create_table(
        "iceberg.listed", pa.schema(dict.fromkeys(LISTED_COLUMNS, pa.int64()))
    )
    numbers = range(1, len(LISTED_COLUMNS) + 1)
    for first in range(0, LISTED_FILES, LISTED_FILES // COMMITS):
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            for i in range(first, first + LISTED_FILES // COMMITS):
                file = DataFile.from_args(
                    content=DataFileContent.DATA,
                    file_path=f"{table.location()}/data/{i:032}.parquet",
                    file_format=FileFormat.PARQUET,
                    partition=Record(),
                    record_count=10,
                    file_size_in_bytes=1000,
                    null_value_counts=dict.fromkeys(numbers, 0),
                    lower_bounds=dict.fromkeys(numbers, struct.pack("<q", 10 * i)),
                    upper_bounds=dict.fromkeys(numbers, struct.pack("<q", 10 * i + 9)),
                )
                file.spec_id = 0
                append.append_data_file(file)


if sys.argv[1] == "delta":
    write_delta(sys.argv[2], Path(sys.argv[3]))
else:
    write_iceberg(Path(sys.argv[3]))
