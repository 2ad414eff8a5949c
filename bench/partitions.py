"""Twelve monthly Parquet partitions and a heap one, against one table over the same files."""

import argparse
import contextlib
import os
import re
import statistics
import sys
from datetime import datetime
from functools import partial
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
from delay_proxy import DelayProxy
from harness import Connection, medians, session
from make_data import write_events
from measure import EVENT_COLUMNS, read_queries, same_rows
from psycopg import sql

sys.path.append(str(Path(__file__).parents[1] / "test/integration"))
from minio_server import REGION, Minio  # noqa: E402

MONTHS = [datetime(2024 + month // 12, month % 12 + 1, 1) for month in range(13)]
EXTREMES = {"aggregate/extremes": "SELECT min(ts), max(ts), max(id) FROM events"}


def monthly_files(data: Path) -> list[Path]:
    files = [data / "months" / f"{start:%Y-%m}.parquet" for start in MONTHS[:-1]]
    if not files[-1].exists():
        files[0].parent.mkdir(exist_ok=True)
        events = pq.read_table(data / "events.parquet")
        for file, start, end in zip(files, MONTHS, MONTHS[1:]):
            write_events(events.filter((pc.field("ts") >= start) & (pc.field("ts") < end)), file)
    return files


def connect_to(schema: str) -> Connection:
    conn = session()
    conn.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}")
    conn.execute(f"SET search_path = {schema}, public; RESET jit; RESET work_mem")
    return conn


def create_tables(server: str, paths: list[str]) -> dict[str, Connection]:
    whole, parted = connect_to("whole"), connect_to("parted")
    ddl = f"CREATE FOREIGN TABLE events ({EVENT_COLUMNS}) SERVER {server} OPTIONS (filename {{}})"
    whole.execute(sql.SQL(ddl).format(" ".join(paths)))
    parted.execute(f"CREATE TABLE events ({EVENT_COLUMNS}) PARTITION BY RANGE (ts)")
    for path, start, end in zip(paths, MONTHS, MONTHS[1:]):
        ddl = f"""CREATE FOREIGN TABLE events_{start:%m} PARTITION OF events
            FOR VALUES FROM ('{start}') TO ('{end}') SERVER {server} OPTIONS (filename {{}})"""
        parted.execute(sql.SQL(ddl).format(path))
    parted.execute(
        f"CREATE TABLE hot PARTITION OF events FOR VALUES FROM ('{MONTHS[-1]}') TO (MAXVALUE)"
    )
    return {"partitions": parted, "one table": whole}


def fill_hot_partition(conn: Connection, rows: int) -> None:
    """The ids are negative, so that a look-up returns as many rows as from the one table."""
    conn.execute(
        f"""INSERT INTO hot SELECT -id, ts + interval '366 days', day + 366, user_id,
            'new-' || request_id, country, device, url, status, bytes, duration_ms, product_id,
            quantity, price, discount, is_bot FROM events_01 LIMIT {rows}"""
    )
    conn.execute("VACUUM ANALYZE hot")


def fetch(conn: Connection, query: str) -> list[tuple[object, ...]]:
    return conn.execute(query).fetchall()


def compare(tables: dict[str, Connection], args: argparse.Namespace) -> None:
    known = read_queries(Path(__file__).with_name("queries.sql")) | EXTREMES
    queries = {name: query for name, query in known.items() if re.search(args.only, name)}
    for name, query in queries.items():
        if not same_rows(*(fetch(conn, query) for conn in tables.values())):
            sys.exit(f"{name}: the answers differ")
    fill_hot_partition(tables["partitions"], args.hot_rows)

    ratios = []
    print(f"{'ms':28}", *(f"{name:>10}" for name in tables), f"{'ratio':>9}")
    for name, query in queries.items():
        times = medians(
            {key: partial(fetch, conn, query) for key, conn in tables.items()}, args.runs
        )
        ratios.append(times["partitions"] / times["one table"])
        print(
            f"{name:28}", *(f"{t:10.1f}" for t in times.values()), f"{ratios[-1]:9.2f}", flush=True
        )
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


def compare_on_s3(files: list[Path], args: argparse.Namespace) -> None:
    with (
        contextlib.closing(Minio(os.environ["MINIO"])) as minio,
        contextlib.closing(DelayProxy(minio.port, args.delay / 1000)) as proxy,
    ):
        bucket = minio.bucket()
        for file in files:
            minio.put(f"{bucket}/{file.name}", file.read_bytes())
        os.sync()
        ddl = """DROP SERVER IF EXISTS s3 CASCADE;
            CREATE SERVER s3 FOREIGN DATA WRAPPER parquet_fdw OPTIONS (endpoint {}, region {});
            CREATE USER MAPPING FOR PUBLIC SERVER s3 OPTIONS (access_key_id {}, secret_access_key {})"""
        endpoint = f"http://127.0.0.1:{proxy.port}"
        session().execute(sql.SQL(ddl).format(endpoint, REGION, *minio.keys.values()))
        compare(create_tables("s3", [f"{bucket}/{file.name}" for file in files]), args)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that make_data.py wrote")
    parser.add_argument("--only", default="^(select|aggregate|join)/", help="a pattern for names")
    parser.add_argument("--s3", action="store_true", help="read from MinIO, through a relay")
    parser.add_argument("--delay", type=float, default=20, help="of the relay, in milliseconds")
    parser.add_argument("--hot-rows", type=int, default=1000, help="in the heap partition")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    files = monthly_files(args.data.resolve())
    if args.s3:
        compare_on_s3(files, args)
    else:
        compare(create_tables("parquet", [str(file) for file in files]), args)


if __name__ == "__main__":
    main()
