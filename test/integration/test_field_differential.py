"""An expression on a field must give what it gives on the whole value, whatever a file's shape."""

import os
import random

import page_encodings as enc
import pytest
from kernel_oracle import check_call, outcomes_by_row
from parquet_schema import column
from random_nested import random_cast, random_field, random_query

SEED = os.environ.get("TEST_SEED", "0")
TOP_KINDS = ["struct"] * 4 + ["map", "list", "variant", "variant", "json"]
FILE_ROWS = 60
PARALLEL = {
    "parallel_setup_cost": 0,
    "parallel_tuple_cost": 0,
    "min_parallel_table_scan_size": 0,
}


def random_tables(db, rng, name):
    """A foreign table, a heap copy, and a partitioned table with half of the rows in each kind."""
    files = []
    for index, kind in enumerate(TOP_KINDS):
        field, make = random_field(rng, "c", 3, kind)
        rows = [{"id": index * FILE_ROWS + i, "c": make()} for i in range(FILE_ROWS)]
        layout = {
            "group_rows": rng.choice([2, 7, 60]),
            "page_entries": rng.choice([3, 1000]),
            "encoding": rng.choice(
                [enc.PLAIN, lambda leaf: enc.DICTIONARY if leaf.physical else enc.PLAIN]
            ),
            "page_index": rng.random() < 0.5,
            "bloom": rng.random() < 0.5,
        }
        files.append(
            db.write([column("id", "int32"), field], rows, f"{name}/{index}.parquet", **layout)
        )
    foreign = db.table(db.directory / name, "id int, c jsonb")
    split = (len(files) - 1) * FILE_ROWS
    db.run(
        f"""CREATE TABLE IF NOT EXISTS numbers AS SELECT generate_series(-5, 60) AS n;
        CREATE TABLE {name} AS TABLE {foreign};
        CREATE TABLE {name}_parts (id int, c jsonb) PARTITION BY RANGE (id);
        CREATE TABLE {name}_hot PARTITION OF {name}_parts FOR VALUES FROM ({split}) TO (MAXVALUE);
        INSERT INTO {name}_hot SELECT * FROM {name} WHERE id >= {split};
        CREATE FOREIGN TABLE {name}_cold PARTITION OF {name}_parts FOR VALUES FROM (0) TO ({split})
            SERVER parquet OPTIONS (filename '{" ".join(files[:-1])}')"""
    )
    return foreign, name, f"{name}_parts"


@pytest.mark.parametrize("round_", range(12))
def test_random_fields(db, round_):
    rng = random.Random(f"{SEED} fields {round_}")
    by_kernels = 0
    with db.settings({"timezone": "Asia/Kolkata"}):
        foreign, heap, partitioned = random_tables(db, rng, f"nested_{round_}")
        for _ in range(100):
            query = random_query(rng)
            expected = db.run(
                query.replace("FROM {}", f"FROM {heap}").replace("JOIN {}", f"JOIN {heap}")
            )
            for table in foreign, partitioned:
                text = query.replace("FROM {}", f"FROM {table}").replace("JOIN {}", f"JOIN {table}")
                with db.settings(PARALLEL if rng.random() < 0.1 else {}):
                    assert db.run(text) == expected, text
        for _ in range(25):
            call = random_cast(rng)
            if outcomes_by_row(db, heap, call)[0]:
                scan, results = check_call(db, foreign, heap, call)
                by_kernels += scan["Values Computed Row by Row"] < len(results) / 2
    assert by_kernels > 5
