"""Looking at files without DDL, and verifying what a table takes on trust."""

import contextlib
import datetime
import os

import pytest
from event_data import numbers_file
from loopback_proxy import Proxy, static_origin
from manual import january_file
from minio_server import REGION
from parquet_schema import column, group, list_of, listed
from parquet_writer import Layout, file_bytes

NOON = datetime.datetime(2024, 5, 6, 12, tzinfo=datetime.UTC)
DRIFTED = [
    column("n", "string"),
    list_of("tags", column("element", "string")),
    group("at", column("x", "double")),
]
FOLDER = {
    "day=2024-01-01/a.parquet": numbers_file(1, 2),
    "day=2024-01-01/b.parquet": b"",
    "day=2024-01-02/c.parquet": file_bytes(
        DRIFTED, [{"n": "x", "tags": listed(["t"]), "at": {"x": 1.5}}, {"n": b"\xff"}], Layout()
    ),
    "_SUCCESS": b"",
}
ROWS = [
    {"day": "2024-01-01", "n": 1},
    {"day": "2024-01-01", "n": 2},
    {"day": "2024-01-02", "n": "x", "tags": ["t"], "at": {"x": 1.5}},
    {"day": "2024-01-02", "n": "\ufffd", "tags": None, "at": None},
]


@pytest.fixture(scope="module", params=["local", "s3"])
def folder(db, request):
    """Its path, and its server."""
    if request.param == "s3":
        minio = request.getfixturevalue("minio")
        return minio.bucket(FOLDER), db.server(minio.keys, endpoint=minio.endpoint, region=REGION)
    for name, data in FOLDER.items():
        db.save(data, f"folder/{name}")
    return str(db.directory / "folder"), "parquet"


def test_files_tells_sizes_rows_and_faults(db, folder):
    path, server = folder
    columns = "path, bytes, now() - modified < '10 min', num_rows, left(error, 34)"
    expected = [
        (
            f"{path}/{name}",
            len(data),
            True,
            2 if data else None,
            None if data else "not a Parquet file: found no bytes",
        )
        for name, data in list(FOLDER.items())[:3]
    ]
    assert db.run(f"SELECT {columns} FROM parquet_files(%s, %s)", path, server) == expected
    assert (
        db.run(f"SELECT {columns} FROM parquet_files(%s, %s)", f"{path}/*/c*", server)
        == expected[2:]
    )
    assert (
        db.run(f"SELECT {columns} FROM parquet_files(%s, %s)", expected[0][0], server)
        == expected[:1]
    )
    table = db.table(path, "n text", server)
    assert db.run(f"SELECT {columns} FROM parquet_table_files(%s)", table) == expected


def test_a_function_of_one_file_points_to_the_listing(db, folder):
    path, server = folder
    for named, expected in (path, "42809"), (f"{path}/*/*", "58P01"):
        code, text = db.error("SELECT * FROM parquet_schema(%s, %s)", named, server)
        assert code == expected and "parquet_files()" in text
    assert db.column(
        """SELECT s.pg_type FROM parquet_files(%s, %s) f, parquet_schema(f.path, %s) s
        WHERE f.error IS NULL AND s.path = '{n}' ORDER BY f.path""",
        path,
        server,
        server,
    ) == ["integer", "text"]


def test_peek_shows_each_file_as_it_is(db, folder):
    rows, (warning,) = db.messages("SELECT parquet_peek(%s, server => %s)", *folder)
    assert [row for (row,) in rows] == ROWS and "b.parquet" in warning
    for limit in 0, 1, 3, None:
        assert (
            db.column("SELECT * FROM parquet_peek(%s, %s, %s)", folder[0], limit, folder[1])
            == ROWS[:limit]
        )


def test_times_of_change(db):
    path = db.save(numbers_file(1))
    os.utime(path, (0, NOON.timestamp()))
    assert db.value("SELECT modified FROM parquet_files(%s)", path) == NOON
    with contextlib.closing(Proxy(static_origin({"/f": numbers_file(1)}))) as web:
        assert db.value("SELECT modified FROM parquet_files(%s)", f"{web.url}/f") is None
        stamp = {"Last-Modified": "Mon, 06 May 2024 12:00:00 GMT"}
        web.rewrite = lambda request, status, headers, body: (status, headers | stamp, body)
        assert db.value("SELECT modified FROM parquet_files(%s)", f"{web.url}/f") == NOON


def test_peek_at_awkward_files(db):
    long_name = "n" * 70
    fields = [
        column(long_name, "int32"),
        column("xmin", "timestamp_ms"),
        *(column(f"c{i}", "bool") for i in range(1700)),
    ]
    path = db.write(fields, [{long_name: 1, "xmin": 2**62}])
    [(row,)], (notice,) = db.messages("SELECT parquet_peek(%s)", path)
    assert (
        len(row) == 1702
        and row[long_name] == 1
        and row["xmin"] is None
        and "1 value as NULL" in notice
    )
    for i in range(40):
        db.save(numbers_file(*[i] * (i % 20 == 0)), f"sparse/k={i:02}/f")
    assert db.column("SELECT parquet_peek(%s)", str(db.directory / "sparse")) == [
        {"k": 0, "n": 0},
        {"k": 20, "n": 20},
    ]
    assert db.error("SELECT parquet_peek(%s)", db.save(b""))[0] == "XX001"
    assert db.error("SELECT parquet_peek(%s, -1)", path)[0] == "22023"
    assert db.run("SELECT parquet_peek(NULL) UNION ALL SELECT to_jsonb(parquet_files(NULL))") == []


def test_privileges(db):
    path = db.save(numbers_file(1))
    table = db.table(path)
    db.run(f"CREATE TABLE secured (n int); ALTER FOREIGN TABLE {table} INHERIT secured")
    with db.acting_as(db.role("USAGE ON FOREIGN SERVER parquet", f"SELECT (n) ON {table}")):
        for function in "parquet_files", "parquet_peek":
            for named in path, f"s3://bucket/key {path}":
                assert db.error(f"SELECT {function}(%s, server => 'parquet')", named)[0] == "42501"
        for function in "parquet_table_files", "parquet_verify":
            assert db.error(f"SELECT {function}(%s)", table)[0] == "42501"
    reader = db.role("SELECT ON secured")
    with db.acting_as(reader):
        assert db.column("SELECT path FROM parquet_table_files('secured')") == [path]
    db.run("ALTER TABLE secured ENABLE ROW LEVEL SECURITY")
    with db.acting_as(reader):
        assert db.error("SELECT parquet_table_files('secured')")[0] == "42501"
    assert db.error("SELECT parquet_verify('pg_class')")[0] == "42809"


def problems(db, table):
    return db.run("SELECT path, problem, row_number FROM parquet_verify(%s)", table)


def test_verify_finds_rows_outside_a_partition(db):
    january = db.save(january_file())
    db.run(
        f"""CREATE TABLE visits (at timestamptz) PARTITION BY RANGE (at);
        CREATE TABLE visits_hot PARTITION OF visits DEFAULT;
        CREATE TABLE visits_old PARTITION OF visits
            FOR VALUES FROM (MINVALUE) TO ('2024-02-01 Europe/Berlin') PARTITION BY RANGE (at);
        CREATE FOREIGN TABLE visits_january PARTITION OF visits_old DEFAULT
            SERVER parquet OPTIONS (filename '{january}')"""
    )
    expected = [(january, '4 rows break the bounds of partition "visits_january"', 31 * 96 - 4)]
    assert problems(db, "visits") == problems(db, "visits_january") == expected


def test_verify_finds_each_kind_of_problem(db):
    def write(name, values, **layout):
        return db.write(column("n", "int32"), values, f"verified/{name}", **layout)

    write("a", [1, 2, 3])
    broken = write("b", [*range(3, 3000), None, -5, 70000, 2, -6, 80000])
    empty = db.save(b"", "verified/c")
    changed = bytearray(file_bytes([column("n", "int32")], [{"n": 0x1234}], Layout(checksums=True)))
    changed[changed.index(b"\x34\x12")] = 0x35
    damaged = db.save(changed, "verified/d")
    table = db.table(
        db.directory / "verified",
        "gone int, n smallint NOT NULL CONSTRAINT positive CHECK (n > 0)",
        sorted="n",
        verify_checksums="false",
        skip_invalid_files="true",
    )
    db.run(f"ALTER FOREIGN TABLE {table} DROP gone, ADD CHECK (n < 0) NOT VALID")
    expected = [
        (broken, "Row 2999 of the file, counting from 0, has the value 70000.", 2999),
        (broken, "has the value 80000.", 3002),
        (broken, '1 row breaks the NOT NULL constraint of column "n"', 2997),
        (broken, '2 rows break the CHECK constraint "positive"', 2998),
        (broken, "2 rows break the order of the option sorted 'n'", 2998),
        (empty, "found no bytes", None),
        (damaged, "checksum", None),
    ]
    found = problems(db, table)
    assert len(found) == len(expected)
    for (path, problem, row), (expected_path, words, expected_row) in zip(found, expected):
        assert (path, row) == (expected_path, expected_row) and words in problem


def test_verify_checks_the_order_of_files_only_if_it_is_promised(db):
    db.save(numbers_file(5, 6), "ordered/a")
    second = db.save(numbers_file(1, 2), "ordered/b")
    assert problems(db, db.table(db.directory / "ordered", sorted="n")) == []
    ((path, problem, row),) = problems(
        db, db.table(db.directory / "ordered", sorted="n", files_in_order="on")
    )
    assert (path, row) == (second, 0) and "files_in_order" in problem


def test_verify_sums_up_many_misfits_and_reports_a_missing_path(db):
    found = problems(
        db, db.table(db.save(numbers_file(*[70000] * 1005)), "n smallint", on_error="null")
    )
    assert len(found) == 1001 and found[-1][1] == "5 more values do not fit their columns"
    ((path, problem, _),) = problems(db, db.table(db.directory / "nowhere", "n int"))
    assert path is None and "nowhere" in problem


def test_verify_lists_every_misfit_of_a_row_and_a_column_that_no_file_has(db):
    rows = [{"a": "x", "b": "y"}, {"a": "1", "b": "z"}, {"a": "1", "b": "1"}]
    path = db.write([column("a", "string"), column("b", "string")], rows)
    table = db.table(path, "a int, b int NOT NULL, c int, CHECK (tableoid <> 0)", on_error="null")
    *misfits, (_, missing, _) = problems(db, table)
    assert [(problem[-3], row) for _, problem, row in misfits] == [("x", 0), ("y", 0), ("z", 1)]
    assert missing == f'column "c" of table "{table}" is not in any file'
    db.run(f"CREATE TABLE narrow (a int); ALTER FOREIGN TABLE {table} INHERIT narrow")
    with db.acting_as(db.role("SELECT ON narrow")):
        assert db.error("SELECT parquet_verify('narrow')")[0] == "42501"
