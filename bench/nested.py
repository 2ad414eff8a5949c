"""Times lists of floats beside pyarrow, and lists of structs beside a heap table's text::jsonb."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import create_table, data_directory, medians, peak_mb, session, value

DIMENSIONS = 384


def write_embeddings(path: Path, rows: int) -> None:
    floats = np.random.default_rng(1).random(rows * DIMENSIONS, np.float32)
    lists = pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * DIMENSIONS, floats)
    pq.write_table(pa.table({"embedding": lists}), path, row_group_size=20_000)


def write_baskets(path: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    offsets = np.concatenate([[0], np.cumsum(rng.integers(0, 5, rows))]).astype(np.int32)
    count = offsets[-1]
    fields = {
        "sku": pa.array([f"sku-{i}" for i in range(5000)]).take(rng.integers(0, 5000, count)),
        "quantity": rng.integers(1, 20, count, np.int32),
        "price": rng.integers(99, 9999, count) / 100,
    }
    items = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    pq.write_table(
        pa.table({"id": np.arange(rows), "items": pa.ListArray.from_arrays(offsets, items)}),
        path,
        row_group_size=250_000,
    )


def main() -> None:
    embeddings, baskets = (
        data_directory() / f"{name}.parquet" for name in ("embeddings", "baskets")
    )
    if not baskets.exists():
        write_embeddings(embeddings, 100_000)
        write_baskets(baskets, 10_000_000)
    conn = session(cores=1)
    create_table(conn, "embeddings", embeddings)
    create_table(conn, "baskets", baskets)
    conn.execute("CREATE TEMP TABLE texts AS SELECT items::text FROM baskets WHERE id < 1000000")

    times = medians(
        {
            "floats": lambda: value(
                conn, "SELECT sum(array_ndims(embedding)) FROM (TABLE embeddings OFFSET 0) s"
            ),
            "pyarrow": lambda: pq.read_table(embeddings, use_threads=False),
            "structs": lambda: value(
                conn,
                "SELECT count(items) FROM (SELECT items FROM baskets WHERE id < 1000000 OFFSET 0) s",
            ),
            "text::jsonb": lambda: value(conn, "SELECT count(items::jsonb) FROM texts"),
        },
        3,
    )
    for ours, other in ("floats", "pyarrow"), ("structs", "text::jsonb"):
        print(
            f"{ours}: {times[ours]:.0f} ms, {other}: {times[other]:.0f} ms, ratio {times[ours] / times[other]:.2f}"
        )

    for rows in 1_000_000, 10_000_000:
        with session(cores=1) as fresh:
            fresh.execute(
                "DROP TABLE IF EXISTS copied; CREATE UNLOGGED TABLE copied (LIKE baskets)"
            )
            peak = peak_mb(fresh, f"INSERT INTO copied SELECT * FROM baskets WHERE id < {rows}")
        print(f"INSERT of {rows:,} rows: {peak:.0f} MB private")


if __name__ == "__main__":
    main()
