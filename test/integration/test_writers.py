"""Files saved by pyarrow, DuckDB, Polars, fastparquet and Spark."""

import json

import pytest
from conftest import DATA
from parquet_schema import column

FULL_TABLES = sorted(
    path.stem
    for path in (DATA / "writers").glob("*.parquet")
    if not any(word in path.stem for word in ("false", "33_bit", "julian", "variant"))
)
COLUMNS = {
    "id": "bigint",
    "name": "text",
    "code": "text",
    "qty": "integer",
    "amount": "numeric(20,2)",
    "ratio": "float8",
    "flag": "boolean",
    "day": "date",
    "at": "timestamp",
    "tags": "text[]",
    "point": "jsonb",
}


@pytest.fixture(scope="module", autouse=True)
def expected(db):
    rows = [json.loads(line) for line in (DATA / "writers/expected.jsonl").read_text().splitlines()]
    db.run(
        f"CREATE TABLE expected ({', '.join(f'{name} {kind}' for name, kind in COLUMNS.items())})"
    )
    db.run(
        "INSERT INTO expected SELECT * FROM json_populate_recordset(NULL::expected, %s)",
        json.dumps(rows),
    )


def table_of(db, name, **options):
    return db.table(db.bundled(f"writers/{name}.parquet"), **options)


@pytest.mark.parametrize("mode", ["whole", "range"])
@pytest.mark.parametrize("name", FULL_TABLES)
def test_every_cell(db, name, mode):
    table = table_of(db, name, read_mode=mode)
    names = [field for field in COLUMNS if field in db.types(table)]
    assert len(names) == (6 if "fastparquet" in name else 11)
    query = f"SELECT {', '.join(f'{field}::{COLUMNS[field]}::text' for field in names)} FROM {{}} t ORDER BY t.id"
    assert db.run(query.format(table)) == db.run(query.format("expected"))


@pytest.mark.parametrize(
    ("name", "query", "answer"),
    [
        ("polars_false_decimal_bounds", "SELECT count(*) FROM {} WHERE d < 0", [(60000,)]),
        ("polars_false_float_bounds", "SELECT count(*) FROM {} WHERE x = 99", [(1,)]),
        ("polars_false_null_count", "SELECT count(*) FROM {} WHERE h IS NULL", [(400,)]),
        ("polars_false_null_count", "SELECT count(*) FROM {} WHERE h IS NOT NULL", [(1600,)]),
        (
            "polars_false_null_pages",
            "SELECT count(*) FROM {} t(x) WHERE x IS NOT NULL",
            [(200000,)],
        ),
        ("polars_false_null_pages", "SELECT count(*) FROM {} t(x) WHERE x = 'NaN'", [(1,)]),
        (
            "duckdb_33_bit_deltas",
            "SELECT count(*), sum(a), sum(u)::bigint FROM {}",
            [(300, -11494611605, 632750482795)],
        ),
        (
            "spark_julian_dates",
            "SELECT string_agg(day::text, ' ') FROM {}",
            [("0001-01-01 1000-03-01 1582-10-15 2024-02-29",)],
        ),
        ("spark_julian_dates", "SELECT id FROM {} WHERE day = '0001-01-01'", [(1,)]),
        (
            "spark_variant",
            "SELECT array_agg(v::text) FROM {}",
            [
                (
                    [
                        '{"a": 1, "b": [true, null, "x"], "c": {"d": 1.25}}',
                        '"text"',
                        "null",
                        None,
                        '{"a": "one"}',
                    ],
                )
            ],
        ),
    ],
)
def test_odd_files(db, name, query, answer):
    assert db.run(query.format(table_of(db, name))) == answer


def test_raw_output_still_shows_false_statistics(db):
    path = db.bundled("writers/polars_false_null_count.parquet")
    assert db.value("SELECT null_count FROM parquet_column_chunks(%s)", path) == 16000
    assert db.value("SELECT null_count FROM parquet_statistics(%s, 'h')", path) is None


def test_polars_float_bounds_serve_when_no_page_has_nan(db):
    for has_index, pruned in (True, 1), (False, 0):
        path = db.write(
            column("a", "double"), [1.0, 2.0], created_by="Polars", page_index=has_index
        )
        assert db.scan(f"SELECT * FROM {db.table(path)} WHERE a < 0")["Row Groups Pruned"] == pruned


def test_explain_says_why_legacy_bounds_do_not_prune(db):
    scan = db.scan(f"SELECT * FROM {table_of(db, 'fastparquet_gzip')} WHERE id < 0", "VERBOSE")
    assert scan["Row Groups Pruned"] == 0
    assert "only legacy bounds" in scan["Cannot Prune"][0]


def test_sparks_bloom_filters(db):
    table = table_of(db, "spark_v2_bloom_zstd")
    for code, count in db.run(
        "SELECT code, count(*) FROM expected WHERE id < 40 AND code IS NOT NULL GROUP BY 1"
    ):
        assert db.value(f"SELECT count(*) FROM {table} WHERE code = %s AND id < 40", code) == count
    assert (
        db.scan(f"SELECT * FROM {table} WHERE code = 'c05000x'")["Groups Pruned by Bloom Filter"]
        > 0
    )


def test_sparks_partitions(db):
    table = db.table(db.bundled("writers/spark_partitioned"))
    assert (db.types(table)["year"], db.types(table)["flag"]) == ("integer", "boolean")
    assert db.run(f"SELECT id, year, flag, name FROM {table} ORDER BY id") == db.run(
        "SELECT id, extract(year FROM day)::int, flag, name FROM expected WHERE id <= 400 ORDER BY id"
    )
