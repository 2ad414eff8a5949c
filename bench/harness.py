"""What the benchmarks other than measure.py share."""

import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, LiteralString

import psycopg
from measure import connect
from psycopg import sql

Connection = psycopg.Connection[Any]


def data_directory() -> Path:
    return Path(sys.argv[1]).resolve()


def session(cores: int = 2) -> Connection:
    conn = connect("public", cores)
    conn.execute("CREATE EXTENSION IF NOT EXISTS parquet_fdw")
    conn.execute("CREATE SERVER IF NOT EXISTS parquet FOREIGN DATA WRAPPER parquet_fdw")
    return conn


def create_table(conn: Connection, name: str, path: Path, columns: LiteralString = "") -> None:
    ddl = "DROP FOREIGN TABLE IF EXISTS {0}; CREATE FOREIGN TABLE {0} ({2}) SERVER parquet OPTIONS (filename {1})"
    conn.execute(sql.SQL(ddl).format(sql.Identifier(name), str(path), sql.SQL(columns)))


def value(conn: Connection, query: str, *arguments: Any) -> Any:
    return conn.execute(query, arguments or None).fetchall()[0][0]


def medians(actions: Mapping[str, Callable[[], object]], runs: int = 7) -> dict[str, float]:
    """Milliseconds for each action, taken in turn after a warm-up."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(runs + 1):
        for name, action in actions.items():
            start = time.perf_counter()
            action()
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: statistics.median(samples[1:]) for name, samples in times.items()}


def footer_cache_bytes(conn: Connection) -> int:
    return int(
        value(
            conn,
            "SELECT coalesce(sum(total_bytes), 0) FROM pg_backend_memory_contexts WHERE name LIKE 'parquet_fdw footer%'",
        )
    )


def peak_mb(conn: Connection, query: str, with_shared: bool = False) -> float:
    """The backend's private memory, and perhaps the shared that it touches, while the query runs."""
    status = Path(f"/proc/{conn.info.backend_pid}/status")
    sizes = re.compile(r"Rss(?:Anon|Shmem):\s*(\d+)" if with_shared else r"RssAnon:\s*(\d+)")
    peak = 0
    conn.pgconn.send_query(query.encode())
    while conn.pgconn.is_busy():
        peak = max(peak, sum(map(int, sizes.findall(status.read_text()))))
        time.sleep(0.002)
        conn.pgconn.consume_input()
    while result := conn.pgconn.get_result():
        if result.error_message:
            raise RuntimeError(result.error_message.decode())
    return peak / 1024
