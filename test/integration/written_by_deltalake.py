"""Usage: written_by_deltalake.py ROOT. Writes a table, and beside it each version's rows."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from typed_rows import typed_rows

root = sys.argv[1]
write_deltalake(root, typed_rows(0), partition_by=["part", "day"])
write_deltalake(root, typed_rows(40), mode="append")
DeltaTable(root).delete("id % 3 = 0")
DeltaTable(root).create_checkpoint()
wider = typed_rows(80).append_column("added", pa.array(range(40)))
write_deltalake(root, wider, mode="append", schema_mode="merge")
DeltaTable(root).update({"text": "'changed'"}, predicate="id < 9")
DeltaTable(root).optimize.compact()
DeltaTable(root).restore(3)
for version in range(DeltaTable(root).version() + 1):
    # to_pyarrow_table() makes lists NULL when they have as many NULL elements as the file has rows.
    table = DeltaTable(root, version)
    rows = pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())
    pq.write_table(rows.cast(pa.schema(table.schema().to_arrow())), f"{root}-{version}.parquet")
