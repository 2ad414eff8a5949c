"""A table with enough rows to spill, in Parquet and on the heap, and how to compare the two."""

import page_encodings as enc
import pytest
from conftest import PARALLEL
from parquet_schema import column, decimal

ROWS = 80_000
TINY = {"work_mem": "64kB", "hash_mem_multiplier": 1}
MODES = pytest.mark.parametrize(
    "mode", [{}, TINY, {**PARALLEL, **TINY}], ids=["roomy", "tiny", "parallel"]
)


def create_visits(db):
    """Makes the table "visits" in the schemas "parquet" and "heap". Only visit 777 lasts no time."""
    rows = [
        {
            "id": i,
            "visitor": i * 7919 % 30_011,
            "seconds": abs(i - 777) % 5000 or (i != 777),
            "page": f"page {i * 31 % 1009}",
            "cents": None if i % 50 == 0 else i * 104_729 % 1_000_003,
        }
        for i in range(ROWS)
    ]
    fields = [column(name, "int32") for name in ("id", "visitor", "seconds")]
    fields += [column("page", "string"), decimal("cents", enc.INT64, 12, 2)]
    db.run(f"""CREATE SCHEMA parquet; CREATE SCHEMA heap; SET jit = off;
        ALTER TABLE {db.table(db.write(fields, rows, "visits.parquet", group_rows=10_000))} RENAME TO visits;
        ALTER TABLE visits SET SCHEMA parquet; CREATE TABLE heap.visits AS TABLE parquet.visits;
        CREATE INDEX ON heap.visits (visitor); CREATE INDEX ON heap.visits (id); ANALYZE heap.visits""")


def checked(db, query, mode=None):
    """Compares the answer with the heap table's, and returns the nodes of our plan."""
    digest = f"SELECT count(*), sum(hashtext(r::text)) FROM ({query}) r"
    with db.settings({"work_mem": "64MB"}):
        expected = db.run(digest.replace("{}", "heap"))
    with db.settings(mode or {}):
        assert db.run(digest.replace("{}", "parquet")) == expected
        return db.nodes(query.replace("{}", "parquet"), "ANALYZE, TIMING OFF")


def total(nodes, field):
    return sum(node.get(field, 0) for node in nodes)
