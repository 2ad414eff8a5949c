"""INSERT into a writable table follows the transaction, and hot partitions stay writable."""

import contextlib
import io
import random

import pytest
from conftest import PARALLEL, SEED
from writing import (
    files_in,
    left_in_bucket,
    new_directory,
    running,
    s3_server,
    wait_until,
    waits_for_lock,
)


@pytest.fixture
def out(db):
    return new_directory(db)


@pytest.fixture(params=["local", "s3"])
def place(request, db, out):
    """A directory that does not exist yet, its server, and what counts all that is stored there."""
    if request.param == "local":
        return f"{out}/new dir", "parquet", lambda: len(files_in(out))
    minio = request.getfixturevalue("minio")
    bucket = minio.bucket()
    return f"{bucket}/new", s3_server(db, minio), lambda: sum(left_in_bucket(minio, bucket))


@pytest.fixture
def other(db):
    with contextlib.closing(db.connect()) as connection:
        yield connection.cursor()


def test_rows_are_seen_at_once_and_by_others_at_commit(db, place, other):
    table = db.table(place[0], "a int, k text", place[1], writable="true", partition_by="k")
    db.run(f"BEGIN; INSERT INTO {table} VALUES (1, 'x'), (2, 'y')")
    assert db.run(f"INSERT INTO {table} SELECT a + 2, k FROM {table} ORDER BY a RETURNING a") == [
        (3,),
        (4,),
    ]
    with db.settings(PARALLEL):
        assert db.run(f"SELECT k, sum(a) FROM {table} GROUP BY k ORDER BY k") == [
            ("x", 4),
            ("y", 6),
        ]
    other.execute(f"TABLE {table}")
    assert other.fetchall() == []
    db.run("COMMIT")
    other.execute(f"SELECT a FROM {table} WHERE k = 'y' ORDER BY a")
    assert (other.fetchall(), place[2]()) == ([(2,), (4,)], 4)
    assert db.column("SELECT name FROM pg_ls_tmpdir()") == []


def test_random_transactions_agree_with_a_heap_table(db, place):
    rng = random.Random(SEED)
    table = db.table(place[0], "a int", place[1], writable="true")
    db.run("DROP TABLE IF EXISTS twin; CREATE TABLE twin (a int)")
    for _ in range(6):
        db.run("BEGIN")
        depth = 0
        for step in range(10):
            action = rng.choice(
                ["insert", "insert", "fail", "SAVEPOINT", *["RELEASE", "ROLLBACK TO"] * bool(depth)]
            )
            if action == "insert":
                db.run(f"INSERT INTO {table} VALUES ({step}); INSERT INTO twin VALUES ({step})")
            elif action == "fail":
                db.run(f"""DO $$BEGIN INSERT INTO {table} SELECT 1 / (3 - i) FROM generate_series(1, 3) i;
                    EXCEPTION WHEN division_by_zero THEN END$$""")
            else:
                db.run(f"{action} s")
                depth += {"SAVEPOINT": 1, "RELEASE": -1}.get(action, 0)
            assert db.column(f"TABLE {table} ORDER BY a") == db.column("TABLE twin ORDER BY a")
        db.run(rng.choice(["COMMIT", "COMMIT", "ROLLBACK"]))
        rows = db.column("TABLE twin ORDER BY a")
        assert (db.column(f"TABLE {table} ORDER BY a"), place[2]()) == (rows, len(rows))


def test_a_plan_that_was_made_for_no_files_sees_new_ones(db, out):
    table = db.table(out / "new", "a numeric", writable="true")
    db.run(f"PREPARE total AS SELECT sum(a)::text FROM {table} WHERE a > 0; EXECUTE total")
    db.run(f"INSERT INTO {table} VALUES (1.5)")
    assert db.value("EXECUTE total") == "1.5"


def test_a_file_is_not_taken_for_an_empty_directory(db):
    table = db.table(db.save(b"", "plain"), "a int", writable="true")
    assert db.error(f"TABLE {table}")[0] == "42809"
    assert "Not a directory" in db.error(f"INSERT INTO {table} VALUES (1)")[1]


def test_a_cursor_does_not_see_later_rows(db, out):
    table = db.table(out, "a int", writable="true")
    db.run(f"BEGIN; INSERT INTO {table} VALUES (1); DECLARE c CURSOR FOR TABLE {table}")
    db.run(f"INSERT INTO {table} VALUES (2)")
    assert db.column("FETCH ALL c") == [1]
    db.run("ROLLBACK")


def test_a_commit_that_fails_late_takes_its_files_back(db, place, other):
    table = db.table(place[0], "a int", place[1], writable="true")
    db.run("DROP TABLE IF EXISTS skew; CREATE TABLE skew (a int)")
    conflict = "BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO skew SELECT count(*) FROM skew"
    db.run(f"{conflict}; INSERT INTO {table} VALUES (1)")
    other.execute(f"{conflict}; COMMIT")
    assert (db.error("COMMIT")[0], place[2]()) == ("40001", 0)


def test_a_transaction_that_wrote_cannot_be_prepared(db, out):
    table = db.table(out, "a int", writable="true")
    code, message = db.error(f"BEGIN; INSERT INTO {table} VALUES (1); PREPARE TRANSACTION 'p'")
    assert (code, "Parquet" in message, files_in(out)) == ("0A000", True, [])


def test_no_rows_make_no_file(db, out):
    table = db.table(out, "a int", writable="true")
    db.run(
        f"INSERT INTO {table} SELECT 1 WHERE false; EXPLAIN INSERT INTO {table} VALUES (1); ANALYZE {table}"
    )
    assert (db.value(f"SELECT count(*) FROM {table}"), files_in(out)) == (0, [])


def test_columns_keep_their_names_defaults_and_constraints(db, out):
    columns = """gone int, a int NOT NULL CHECK (a > 0), b text OPTIONS (column_name 'B b') DEFAULT 'none',
        n numeric, file text OPTIONS (source 'filename')"""
    table = db.table(out, columns, writable="true", compression="zstd")
    db.run(f"ALTER TABLE {table} DROP gone; INSERT INTO {table} (a, n) VALUES (1, 1.5)")
    assert db.run(f"SELECT a, b, n::text FROM {table}") == [(1, "none", "1.5")]
    assert list(db.types(db.table(out))) == ["a", "B b", "n"]
    assert [db.error(f"INSERT INTO {table} (a) VALUES (5), ({a})")[0] for a in ("NULL", 0)] == [
        "23502",
        "23514",
    ]
    assert len(files_in(out)) == 1


def test_rows_are_routed_and_bounds_are_checked(db, out):
    db.run(f"""CREATE TABLE routed (k int, t text) PARTITION BY LIST (k);
        CREATE TABLE routed_heap PARTITION OF routed DEFAULT;
        CREATE FOREIGN TABLE routed_one (t text, k int) SERVER parquet OPTIONS (filename '{out}', writable 'true');
        ALTER TABLE routed ATTACH PARTITION routed_one FOR VALUES IN (1);
        INSERT INTO routed VALUES (1, 'inserted'), (2, 'moved'); UPDATE routed SET k = 1 WHERE k = 2""")
    db.connection.cursor().copy_expert(
        "COPY routed FROM STDIN", io.StringIO("1\tcopied\n3\theap\n")
    )
    db.connection.cursor().copy_expert("COPY routed_one FROM STDIN", io.StringIO("direct\t1\n"))
    assert db.column("SELECT t FROM routed_one ORDER BY t") == [
        "copied",
        "direct",
        "inserted",
        "moved",
    ]
    assert db.error("INSERT INTO routed_one VALUES ('astray', 2)")[0] == "23514"


def test_the_row_security_of_the_parent_applies(db, out):
    db.run(f"""CREATE TABLE guarded (k int, who text) PARTITION BY LIST (k);
        CREATE TABLE guarded_heap PARTITION OF guarded DEFAULT;
        CREATE FOREIGN TABLE guarded_one PARTITION OF guarded FOR VALUES IN (1)
            SERVER parquet OPTIONS (filename '{out}', writable 'true');
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON guarded USING (who = 'me')""")
    with db.acting_as(db.role("ALL ON guarded")):
        db.run("INSERT INTO guarded VALUES (1, 'me'), (2, 'me')")
        assert db.error("INSERT INTO guarded VALUES (1, 'you')")[0] == "42501"
        assert db.error("UPDATE guarded SET k = 1, who = 'you' WHERE k = 2")[0] == "42501"
    assert db.run("TABLE guarded_one") == [(1, "me")]


def test_update_and_delete_fail_only_on_a_parquet_row(db, out):
    db.run(f"""SELECT parquet_export('SELECT 1 AS id, 1 AS month, 0 AS n', '{out}/f');
        CREATE TABLE sales (id int, month int, n int) PARTITION BY LIST (month);
        CREATE FOREIGN TABLE cold PARTITION OF sales FOR VALUES IN (1) SERVER parquet OPTIONS (filename '{out}/f');
        CREATE TABLE hot PARTITION OF sales DEFAULT; INSERT INTO sales VALUES (7, 2, 0), (8, 2, 0);
        UPDATE sales SET n = 1 WHERE id = 7; DELETE FROM sales WHERE id = 8;
        UPDATE sales s SET n = n + v.id FROM (VALUES (7), (9)) v(id) WHERE s.id = v.id;
        DELETE FROM cold WHERE id = 2""")
    for statement in "UPDATE sales SET n = 2", "DELETE FROM sales WHERE id = 1", "DELETE FROM cold":
        code, message = db.error(statement)
        assert (code, "parquet_restore" in message) == ("0A000", True)
    assert db.run("TABLE sales ORDER BY id") == [(1, 1, 0), (7, 2, 8)]
    for table in "sales", db.table(out / "f"):
        code, message = db.error(f"INSERT INTO {table} VALUES (2, 1, 0)")
        assert (code, "option writable" in message) == ("0A000", True)

    # The second of two updates checks its row again, in a plan that has the Parquet partition.
    db.run("BEGIN; UPDATE sales SET n = 10 WHERE id = 7")
    with running(db, "UPDATE sales SET n = n + 1 WHERE id = 7") as (connection, result):
        wait_until(lambda: waits_for_lock(db, connection))
        db.run("COMMIT")
        result.result()
    if db.connection.server_version >= 150000:
        merge = "MERGE INTO sales USING (VALUES (7)) v(key) ON id = key {} WHEN MATCHED THEN UPDATE SET n = n + 1"
        assert db.error(merge.format(""))[0] == "0A000"
        db.run(merge.format("AND month = 2"))
    assert db.value("SELECT n FROM hot") == 11 + (db.connection.server_version >= 150000)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("/f.parquet", {}),
        ("/*", {}),
        (" /other", {}),
        ("", {"sorted": "a"}),
        ("", {"partition_by": "a", "partition_null_names": "none"}),
        ("", {"encrypted": "true"}),
        ("", {"partition_by": "a", "hive_partitioning": "false"}),
    ],
)
def test_tables_that_cannot_be_writable(db, out, name, options):
    with pytest.raises(db.connection.Error, match="a writable table"):
        db.table(f"{out}{name}", "a int", writable="true", **options)


def test_the_owner_needs_the_privilege_to_write(db, out):
    reader = db.role("pg_read_server_files", "USAGE ON FOREIGN SERVER parquet")
    with db.acting_as(reader), pytest.raises(db.connection.Error, match="pg_write_server_files"):
        db.table(out, "a int", writable="true")
    table = db.table(out, "a int", writable="true")
    with db.acting_as(db.role(f"INSERT ON {table}")):
        db.run(f"INSERT INTO {table} VALUES (1)")
    db.run(f"ALTER TABLE {table} OWNER TO {reader}")
    assert db.error(f"INSERT INTO {table} VALUES (2)")[0] == "42501"
    assert db.column(f"TABLE {table}") == [1]
