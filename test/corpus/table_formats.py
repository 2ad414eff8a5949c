"""Compares Delta Lake and Iceberg tables with their expected rows. See scripts/check-formats."""

import os
import shutil
import sys
from pathlib import Path

import psycopg
from check import Server
from psycopg import sql

ORDERED = ("int", "smallint", "bigint", "numeric", "real", "double", "text", "date", "time", "bool")
# One log has this in place of an absolute path.
PLACEHOLDER = "{{FOLDER_WITH_SPECIAL_CHAR}}"


def copy_of(table):
    copy = Path(os.environ["SCRATCH"]) / table.parent.parent.name / table.parent.name
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(table, copy)
    for commit in copy.glob("_delta_log/*.json"):
        folder = f"{copy}/folder&with%25special%20char"
        commit.write_text(commit.read_text().replace(PLACEHOLDER, folder))
    return copy


def create(connection, name, **options):
    listed = sql.SQL(", ").join(
        sql.SQL("{} {}").format(sql.Identifier(key), str(value)) for key, value in options.items()
    )
    statement = "DROP FOREIGN TABLE IF EXISTS {0}; CREATE FOREIGN TABLE {0} () SERVER parquet "
    connection.execute(sql.SQL(statement + "OPTIONS ({1})").format(sql.Identifier(name), listed))
    return connection.execute(
        "SELECT quote_ident(attname), format_type(atttypid, NULL) FROM pg_attribute "
        "WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum",
        [name],
    ).fetchall()


def compare(connection, query):
    found, wanted = (
        sorted(connection.execute(query.replace("@", name), prepare=False).fetchall(), key=str)
        for name in ("found", "wanted")
    )
    assert found == wanted, f"{query}\n  {str(found)[:600]}\n  {str(wanted)[:600]}"


def check(connection, table, expected):
    version = expected.stem.partition("-")[2]
    options = {"version": version.removeprefix("v")} if version else {}
    # jsonb cannot hold the NUL that one variant has.
    options["invalid_text"] = "replace"
    columns = create(connection, "found", filename=table, guess_version=True, **options)
    wanted = create(connection, "wanted", filename=expected, invalid_text="replace")
    assert sorted(name for name, _ in columns) == sorted(name for name, _ in wanted)
    compare(connection, "SELECT count(*) FROM @")
    # The expected rows have a variant as its two binary parts, so only its NULLs are compared.
    has_variant = "SELECT bool_or(to_jsonb({})::text LIKE '%\"metadata\": %') FROM wanted"
    plain = [n for n, _ in columns if not connection.execute(has_variant.format(n)).fetchone()[0]]
    compare(connection, f"SELECT to_jsonb(ROW({', '.join(plain)}))::text FROM @")
    for name, kind in columns:
        compare(connection, f"SELECT count(*) FROM @ WHERE {name} IS NULL")
        if not kind.startswith(ORDERED) or kind.endswith("]"):
            continue
        compare(connection, f"SELECT {name}::text FROM @ ORDER BY @.{name} DESC LIMIT 2")
        values = f"SELECT DISTINCT quote_literal({name}) FROM wanted WHERE {name} IS NOT NULL"
        for (value,) in connection.execute(values).fetchall()[:50]:
            for test in ("=", "<=", ">="):
                compare(connection, f"SELECT count(*) FROM @ WHERE {name} {test} {value}::{kind}")


def main():
    connection = Server().connection
    results = []
    for table in sorted(Path(sys.argv[1]).glob("*/*/table")):
        copy = copy_of(table)
        for expected in sorted(table.parent.glob("expected*.parquet")):
            try:
                check(connection, copy, Path(shutil.copy(expected, os.environ["SCRATCH"])))
                results.append(True)
            except (AssertionError, psycopg.Error) as error:
                print(f"{expected.relative_to(sys.argv[1])}: {error}")
                results.append(False)
    print(f"{sum(results)} passed, {results.count(False)} failed")
    sys.exit(not results or not all(results))


if __name__ == "__main__":
    main()
