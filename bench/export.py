"""Times exporting the events beside COPY's binary format, and queries on that file beside pyarrow's."""

import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from harness import Connection, create_table, data_directory, medians, peak_mb, session
from measure import read_queries


def export_call(query: str, path: Path, options: str = "") -> str:
    return f"""SELECT parquet_export('{query}', '{path}', '{{"overwrite": true{options}}}')"""


def compare_with_copy(conn: Connection, out: Path) -> None:
    """The cluster has fsync off, so neither side waits for the disk."""
    statements = {
        "export": export_call("TABLE heap_events", out / "ours.parquet"),
        "binary": f"COPY heap_events TO '{out}/binary' (FORMAT binary)",
    }
    times = medians({name: partial(conn.execute, text) for name, text in statements.items()}, 3)
    print(
        f"export: {times['export']:.0f} ms, COPY: {times['binary']:.0f} ms, ratio {times['export'] / times['binary']:.2f}"
    )
    (out / "binary").unlink()
    pq.write_table(pq.read_table(out / "ours.parquet"), out / "pyarrow.parquet")
    ours, theirs = ((out / f"{name}.parquet").stat().st_size for name in ("ours", "pyarrow"))
    print(f"size: {ours / 1e6:.0f} MB, pyarrow's: {theirs / 1e6:.0f} MB, ratio {ours / theirs:.3f}")


def compare_queries(conn: Connection, out: Path) -> None:
    for writer in "ours", "pyarrow":
        create_table(conn, writer, out / f"{writer}.parquet")
    ratios = []
    for name, query in read_queries(Path(__file__).with_name("queries.sql")).items():
        if not name.startswith(("select/", "aggregate/")):
            continue
        times = medians(
            {
                w: partial(conn.execute, query.replace("FROM events", f"FROM {w}"))
                for w in ("ours", "pyarrow")
            },
            5,
        )
        ratios.append(times["ours"] / times["pyarrow"])
        print(
            f"{name}: {times['ours']:.1f} ms, on pyarrow's file: {times['pyarrow']:.1f} ms, ratio {ratios[-1]:.2f}"
        )
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


def measure_memory(out: Path) -> None:
    calls = {
        "a tenth": export_call("TABLE heap_events LIMIT 1000000", out / "f"),
        "all": export_call("TABLE heap_events", out / "f"),
        "1,000 partitions": export_call(
            "SELECT *, id % 1000 AS k FROM heap_events", out / "parts", ', "partition_by": "k"'
        ),
    }
    for name, call in calls.items():
        with session() as fresh:
            fresh.execute("SET work_mem = '4MB'")
            print(f"{name}: {peak_mb(fresh, call):.0f} MB private")


def main() -> None:
    conn = session()
    create_table(conn, "events", data_directory() / "events.parquet")
    conn.execute("CREATE UNLOGGED TABLE heap_events AS TABLE events")
    conn.execute("VACUUM (FREEZE, ANALYZE) heap_events")
    os.sync()
    with tempfile.TemporaryDirectory(dir=os.environ["SCRATCH"]) as directory:
        out = Path(directory)
        out.chmod(0o777)
        compare_with_copy(conn, out)
        compare_queries(conn, out)
        measure_memory(out)


if __name__ == "__main__":
    main()
