"""Times the events as Delta Lake and Iceberg tables beside a folder, and long logs beside their own libraries."""

import shutil
import statistics
import subprocess
from functools import partial
from pathlib import Path

from harness import Connection, create_table, data_directory, medians, session, value
from measure import read_queries

PROJECT = Path(__file__).parents[1]
PACKAGES = {
    "delta": ["python=3.12", "deltalake", "pyarrow"],
    "iceberg": ["python=3.13", "pyiceberg", "pyarrow", "sqlalchemy"],
}
# Each is an import, and a call that lists the files of the table at `path`.
LISTERS = {
    "delta": ("from deltalake import DeltaTable", "DeltaTable(path).file_uris()"),
    "iceberg": (
        "from pyiceberg.table import StaticTable",
        "list(StaticTable.from_metadata(path).scan().plan_files())",
    ),
}
NO_MATCH = "SELECT count(*) FROM listed WHERE id = -1"


def run_python(kind: str, *arguments: str | Path) -> str:
    install = [str(PROJECT / "scripts/conda-environment"), kind, *PACKAGES[kind]]
    prefix = subprocess.check_output(install, text=True).strip()
    return subprocess.check_output([f"{prefix}/bin/python", "-B", *arguments], text=True)


def write_tables(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    for kind in PACKAGES:
        run_python(
            kind, PROJECT / "test/make_big_tables.py", kind, root.parent / "events.parquet", root
        )
    (root / "_SUCCESS").touch()


def newest_metadata(table: Path) -> Path:
    return max(table.glob("metadata/*.metadata.json"))


def rows_of(conn: Connection, query: str) -> object:
    return conn.execute(query, prepare=False).fetchall()


def measure_queries(root: Path) -> None:
    conn = session()
    tables = {name: root / name for name in ("folder", "delta", "deleted")}
    tables["iceberg"] = newest_metadata(root / "iceberg/events")
    for name, path in tables.items():
        create_table(conn, name, path)
    ratios: dict[str, list[float]] = {name: [] for name in tables}
    for title, query in read_queries(PROJECT / "bench/queries.sql").items():
        if not title.startswith(("aggregate/", "select/")):
            continue
        actions = {name: partial(rows_of, conn, query.replace("events", name)) for name in tables}
        times = medians(actions, 5)
        shown = ", ".join(f"{name} {time / times['folder']:.2f}" for name, time in times.items())
        print(f"{title}: {times['folder']:.1f} ms; {shown}")
        for name, time in times.items() if title.startswith("aggregate") else ():
            ratios[name].append(time / times["folder"])
    for name, each in ratios.items():
        print(
            f"aggregates, {name}: mean {statistics.geometric_mean(each):.2f}, worst {max(each):.2f}"
        )


def library_ms(kind: str, path: Path) -> float:
    setup, call = LISTERS[kind]
    script = (
        f"import sys, time; {setup}; path = sys.argv[1]; start = time.perf_counter(); "
        f"assert len({call}) == 100_000; print(1000 * (time.perf_counter() - start))"
    )
    return statistics.median(float(run_python(kind, "-c", script, path)) for _ in range(3))


def query_anew() -> None:
    with session() as conn:
        value(conn, NO_MATCH)


def measure_listing(kind: str, path: Path) -> None:
    conn = session()
    create_table(conn, "listed", path)
    times = medians({"first": query_anew, "repeated": lambda: rows_of(conn, NO_MATCH)}, 3)
    theirs = library_ms(kind, path)
    print(
        f"{path.relative_to(data_directory())}: first query {times['first']:.0f} ms, "
        f"{times['first'] / theirs:.2f} of the library's {theirs:.0f} ms; repeated {times['repeated']:.0f} ms"
    )


def main() -> None:
    root = data_directory() / "table_formats"
    if not (root / "_SUCCESS").exists():
        write_tables(root)
    measure_queries(root)
    measure_listing("delta", root / "delta_commits")
    measure_listing("delta", root / "delta_checkpoint")
    measure_listing("iceberg", newest_metadata(root / "iceberg/listed"))


if __name__ == "__main__":
    main()
