"""
Usage: written_by_pyiceberg.py DIRECTORY PROPERTIES
Writes the table n.t into the catalog that PROPERTIES, in JSON, describes. Each tag's rows go into
DIRECTORY.
"""

import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog
from pyiceberg.types import LongType
from typed_rows import typed_rows


def tag(name):
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, name).commit()
    pq.write_table(table.scan().to_arrow(), f"{sys.argv[1]}/t-{name}.parquet")


properties = json.loads(sys.argv[2])
catalog = load_catalog("test", **properties)
catalog.create_namespace("n")
table = catalog.create_table("n.t", typed_rows(0).schema)
table.append(typed_rows(0))
tag("first")
table.update_spec().add_identity("part").add_identity("day").commit()
table.append(typed_rows(40))
table.delete("id < 5 or id > 70")
tag("deleted")
with table.update_schema() as schema:
    schema.rename_column("text", "renamed").delete_column("flag").add_column("added", LongType())
    schema.update_column("small", LongType()).rename_column("inner.a", "b")
table.append(pa.Table.from_pylist([{"id": 200, "added": 1}], table.schema().as_arrow()))
tag("evolved")
