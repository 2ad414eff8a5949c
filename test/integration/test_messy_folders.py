"""Folders with broken files and drifting schemas: inference, imports and refreshing."""

import itertools
from pathlib import Path

import pytest
from conftest import PARALLEL
from event_data import numbers_file
from minio_server import REGION
from parquet_schema import column

NUMBERS = itertools.count()
WHOLE = numbers_file(*range(100))
INVALID = {
    "b_empty.parquet": b"",
    "c.parquet.tmp": WHOLE[: len(WHOLE) // 2],
    "d_notes.txt": b"These files are for the quarterly report.\n",
    "e_garbled.parquet": b"PAR1" + b"\xff" * 40 + (40).to_bytes(4, "little") + b"PAR1",
}


@pytest.fixture
def folder():
    return f"folder{next(NUMBERS)}"


@pytest.fixture(scope="module")
def messy(db):
    for name, data in {"a.parquet": numbers_file(1, 2), "f": numbers_file(3), **INVALID}.items():
        db.save(data, f"messy/{name}")
    return db.directory / "messy"


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_file_is_named_with_the_way_out(db, folder, name):
    db.save(WHOLE, f"{folder}/a.parquet")
    path = db.save(INVALID[name], f"{folder}/{name}")
    table = db.table(db.directory / folder, "n int")
    infer = f"CREATE FOREIGN TABLE x () SERVER parquet OPTIONS (filename '{db.directory / folder}')"
    for code, text in db.error(f"TABLE {table}"), db.error(infer):
        assert code == "XX001" and path in text and "skip_invalid_files" in text.split("HINT")[1]


@pytest.mark.parametrize("mode", [{}, PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize(
    "query, expected",
    [
        ("SELECT n FROM {t} ORDER BY 1", [1, 2, 3]),
        ("SELECT count(*) FROM {t}", [3]),
        ("SELECT sum(n::numeric) FROM {t} WHERE n > 1", [5]),
        ("SELECT n FROM {t} ORDER BY n DESC LIMIT 1", [3]),
        ("SELECT (SELECT max(n) FROM {t} WHERE n < i) FROM generate_series(2, 4) i", [1, 2, 3]),
    ],
)
def test_each_skipped_file_gets_one_warning(db, messy, query, expected, mode):
    table = db.table(messy, "n numeric", skip_invalid_files="true")
    with db.settings(mode):
        rows, warnings = db.messages(query.format(t=table))
    assert [value for (value,) in rows] == expected
    assert [sum(name in text for text in warnings) for name in INVALID] == [1] * len(warnings)


def test_skipping_serves_inference_explain_and_analyze(db, messy):
    table = db.table(messy, skip_invalid_files="true", sorted="n")
    assert db.types(table) == {"n": "integer"}
    assert db.messages(f"EXPLAIN SELECT * FROM {table} JOIN {table} u USING (n)")[1] == []
    assert db.scan(f"TABLE {table}")["Invalid Files Skipped"] == len(INVALID)
    assert db.column(f"TABLE {table} ORDER BY n") == [1, 2, 3]
    db.run(f"ANALYZE {table}")
    assert db.value("SELECT reltuples FROM pg_class WHERE relname = %s", table) == 3


def test_a_file_is_read_once_it_is_finished(db, folder):
    db.save(WHOLE[:-3], f"{folder}/x.parquet")
    table = db.table(db.directory / folder, "n int", skip_invalid_files="true")
    assert db.value(f"SELECT count(*) FROM {table}") == 0
    db.save(WHOLE, f"{folder}/x.parquet")
    assert db.messages(f"SELECT count(*) FROM {table}") == ([(100,)], [])


def test_a_damaged_page_is_no_reason_to_skip_a_file(db):
    table = db.table(db.save(WHOLE[:4] + b"\xff" * 20 + WHOLE[24:]), skip_invalid_files="true")
    code, text = db.error(f"TABLE {table}")
    assert code == "XX001" and "skip_invalid_files" not in text


@pytest.mark.version_independent
def test_invalid_objects_in_a_bucket_are_skipped(db, minio):
    bucket = minio.bucket({"a.parquet": numbers_file(1, 2), **INVALID})
    table = db.table(
        bucket,
        server=db.server(minio.keys, endpoint=minio.endpoint, region=REGION),
        skip_invalid_files="true",
    )
    rows, warnings = db.messages(f"SELECT sum(n) FROM {table}")
    assert rows == [(3,)] and len(warnings) == len(INVALID)


def write_types(db, name, **kinds):
    values = {"string": "x", "double": 1.5}
    row = {key: values.get(kind, 1) for key, kind in kinds.items()}
    return db.write([column(*pair) for pair in kinds.items()], [row], name)


def test_one_notice_explains_all_conflicts(db, folder):
    for i in range(5):
        write_types(db, f"{folder}/old{i}", id="int32", code="int64", price="int64")
    odd = write_types(db, f"{folder}/odd", id="int64", code="string", price="double")
    _, (notice,) = db.messages(
        f"CREATE FOREIGN TABLE drift () SERVER parquet OPTIONS (filename '{db.directory / folder}')",
    )
    assert notice.startswith('NOTICE:  the files of "drift" disagree on the types of 2 columns')
    assert f'"code" became text. It is text in "{odd}"; bigint in "' in notice
    assert f'"price" became double precision. It is double precision in "{odd}"' in notice
    assert 'old2" and 2 more.' in notice and '"id"' not in notice


@pytest.mark.parametrize("query", ["LIMIT 1", "WHERE year = 2020"])
def test_a_column_that_a_later_file_has_is_not_missing(db, folder, query):
    for year in range(2020, 2026):
        write_types(
            db, f"{folder}/year={year}/f", id="int32", **({"late": "int32"} if year == 2024 else {})
        )
    db.save(b"", f"{folder}/year=2025/unread.parquet")
    table = db.table(db.directory / folder, "id int, late int, year int", skip_invalid_files="on")
    assert db.messages(f"SELECT * FROM {table} {query}") == ([(1, None, 2020)], [])
    db.run(f"ALTER FOREIGN TABLE {table} ADD lat int")
    (warning,) = db.messages(f"SELECT * FROM {table} {query}")[1]
    assert 'column "lat" is not in any file' in warning


def import_from(db, folder, options=""):
    db.run(f"CREATE SCHEMA IF NOT EXISTS {folder}")
    _, said = db.messages(
        f"IMPORT FOREIGN SCHEMA x FROM SERVER parquet INTO {folder} "
        f"OPTIONS (filename '{db.directory / folder}' {options})",
    )
    tables = f"SELECT relname FROM pg_class WHERE relnamespace = '{folder}'::regnamespace AND relkind = 'f'"
    return sorted(db.column(tables)), said


@pytest.mark.parametrize("skips", [False, True])
def test_an_import_goes_on_past_invalid_files(db, folder, skips):
    for name in "good.parquet", "unfinished/a.parquet", "mixed/a.parquet":
        db.save(WHOLE, f"{folder}/{name}")
    for name in "empty.parquet", "hollow/a.parquet", "mixed/notes.txt":
        db.save(b"", f"{folder}/{name}")
    for name in "half.parquet.tmp", "unfinished/b.parquet.tmp":
        db.save(WHOLE[:100], f"{folder}/{name}")
    tables, said = import_from(db, folder, ", skip_invalid_files 'true'" * skips)
    assert tables == ["good", *["mixed"] * skips, "unfinished"]
    for name in (
        "empty.parquet",
        "half.parquet.tmp",
        "hollow/a",
        "mixed",
        "unfinished/b.parquet.tmp",
    ):
        assert sum(name in text for text in said) == 1, name
    if skips:
        assert db.value(f"SELECT count(*) FROM {folder}.unfinished, {folder}.mixed") == 10000
    else:
        assert 'queries of "unfinished" will fail' in said[-1] and "skip_invalid_files" in said[-1]


def test_importing_again_adds_the_new_tables(db, folder):
    db.save(WHOLE, f"{folder}/old.parquet")
    import_from(db, folder)
    db.run(f"ALTER FOREIGN TABLE {folder}.old ALTER n TYPE text; CREATE TABLE {folder}.mine ()")
    db.save(WHOLE, f"{folder}/new.parquet")
    db.save(WHOLE, f"{folder}/mine.parquet")
    tables, (taken, existing) = import_from(db, folder)
    assert tables == ["new", "old"] and db.types(f"{folder}.old") == {"n": "text"}
    assert taken.startswith('WARNING:  skipping "mine"') and "1 table exists already" in existing


def refresh(db, table):
    return db.run("SELECT column_name, action, type FROM parquet_refresh(%s)", table)


def test_refresh_adds_and_widens_but_never_drops_or_narrows(db, folder):
    first = write_types(
        db, f"{folder}/a", id="int32", gone="int32", code="int32", big="int64", own="int32"
    )
    table = db.table(db.directory / folder, lowercase_names="true")
    db.run(f"ALTER FOREIGN TABLE {table} ALTER own TYPE smallint")
    db.run(f"ALTER FOREIGN TABLE {table} RENAME code TO extra")
    db.run(f"ALTER FOREIGN TABLE {table} ALTER extra OPTIONS (column_name 'code')")
    assert refresh(db, table) == []
    for i in range(300):
        db.save(Path(first).read_bytes(), f"{folder}/f{i:03}")
    write_types(
        db, f"{folder}/f001", ID="int64", code="string", big="int32", own="int64", Extra="double"
    )
    assert refresh(db, table) == [
        ("id", "widened", "bigint"),
        ("extra", "kept", "integer"),
        ("extra_2", "added", "double precision"),
    ]
    assert list(db.types(table).values()) == [
        "bigint",
        "integer",
        "integer",
        "bigint",
        "smallint",
        "double precision",
    ]
    assert db.value(f"SELECT sum(extra_2) FROM {table}") == 1.5
    assert refresh(db, table) == [("extra", "kept", "integer")]


def test_refresh_keeps_a_type_that_a_view_rests_on(db, folder):
    write_types(db, f"{folder}/a", id="int32")
    table = db.table(db.directory / folder)
    db.run(f"CREATE VIEW over_{table} AS TABLE {table}")
    write_types(db, f"{folder}/day=2024-01-01/b", id="int64")
    assert refresh(db, table) == [("id", "kept", "integer"), ("day", "added", "date")]


def test_refresh_is_for_the_owner_of_one_of_our_tables(db, messy):
    table = db.table(messy, "n int")
    assert db.error("SELECT parquet_refresh(%s)", table)[0] == "XX001"
    assert db.error("SELECT parquet_refresh('pg_class')")[0] == "42809"
    with db.acting_as(db.role(f"SELECT ON {table}")):
        assert db.error("SELECT parquet_refresh(%s)", table)[0] == "42501"


def test_refresh_follows_paths_and_places_and_reports_a_changed_type(db, folder):
    write_types(db, f"{folder}/y=1/a", id="int32", n="int32")
    table = db.table(db.directory / folder)
    db.run(
        f"ALTER FOREIGN TABLE {table} RENAME id TO first; ALTER FOREIGN TABLE {table} ALTER first OPTIONS (column_index '0')"
    )
    for y in 1, 3_000_000_000:
        write_types(db, f"{folder}/y={y}/a", id="int32", n="double")
    assert refresh(db, table) == [("n", "kept", "integer"), ("y", "widened", "bigint")]
