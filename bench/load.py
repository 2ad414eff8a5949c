"""Times loading events into a heap table from Parquet, beside COPY of the same rows as CSV."""

import os
import tempfile
from functools import partial
from pathlib import Path

from harness import Connection, create_table, data_directory, medians, session
from psycopg import sql

ROWS = 2_000_000


def load(conn: Connection, statement: sql.Composed) -> None:
    conn.execute("TRUNCATE loaded")
    if conn.execute(statement).rowcount != ROWS:
        raise ValueError(f"{statement} lost rows")


def main() -> None:
    conn = session()
    create_table(conn, "events", data_directory() / "events.parquet")
    conn.execute("CREATE TABLE loaded (LIKE events)")
    with tempfile.TemporaryDirectory(dir=os.environ["SCRATCH"]) as directory:
        Path(directory).chmod(0o777)
        parquet, csv = Path(directory, "part.parquet"), f"{directory}/part.csv"
        conn.execute("SELECT parquet_export(%s, %s)", (f"TABLE events LIMIT {ROWS}", str(parquet)))
        create_table(conn, "strict", parquet)
        create_table(conn, "lenient", parquet)
        conn.execute("ALTER FOREIGN TABLE lenient OPTIONS (on_error 'skip')")
        conn.execute(sql.SQL("COPY (TABLE strict) TO {} (FORMAT csv)").format(csv))
        insert = sql.SQL("INSERT INTO loaded TABLE {}")
        statements = {
            "COPY of CSV": sql.SQL("COPY loaded FROM {} (FORMAT csv)").format(csv),
            "INSERT": insert.format(sql.Identifier("strict")),
            "INSERT with on_error": insert.format(sql.Identifier("lenient")),
        }
        for logging in sql.SQL("LOGGED"), sql.SQL("UNLOGGED"):
            conn.execute(sql.SQL("TRUNCATE loaded; ALTER TABLE loaded SET {}").format(logging))
            times = medians({name: partial(load, conn, s) for name, s in statements.items()}, 3)
            for name, time in times.items():
                speed = times["COPY of CSV"] / time
                print(f"{logging.as_string()}, {name}: {time:.0f} ms, {speed:.2f} times as fast")


if __name__ == "__main__":
    main()
