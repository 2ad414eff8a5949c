"""COPY with FORMAT parquet, in both directions."""

import io
import random

import pytest
from conftest import SEED
from random_tables import SUPPORT, printed, random_table
from writing import files_in, new_directory


@pytest.fixture(scope="module", autouse=True)
def loaded(db):
    db.run(f"LOAD 'parquet_fdw'; {SUPPORT}")


@pytest.fixture
def out(db):
    return new_directory(db)


def copy(db, statement, data=b""):
    stream, cursor = io.BytesIO(data), db.connection.cursor()
    cursor.copy_expert(statement, stream)
    return stream.getvalue(), cursor.rowcount


def rows_sent_by(db, statement):
    return db.run(f"TABLE {db.table(db.save(copy(db, statement)[0]))}")


@pytest.mark.parametrize("number", range(4))
def test_random_tables_come_back_by_file_and_by_stream(db, out, number):
    heap, _ = random_table(db, random.Random(f"{SEED}{number}"), 1500, width=12)
    db.run(f"CREATE TABLE a{number} (LIKE {heap}); CREATE TABLE b{number} (LIKE {heap})")
    with db.settings(
        {"datestyle": "German", "intervalstyle": "sql_standard", "extra_float_digits": -9}
    ):
        db.run(f"COPY {heap} TO '{out}/f' (FORMAT parquet, compression zstd, compression_level 2)")
        db.run(f"COPY a{number} FROM '{out}/f' (FORMAT parquet)")
        data, sent = copy(db, f"COPY (TABLE {heap}) TO STDOUT (FORMAT parquet)")
        _, received = copy(db, f"COPY b{number} FROM STDIN (FORMAT parquet)", data)
    assert (sent, received) == (1500, 1500)
    assert printed(db, f"a{number}") == printed(db, f"b{number}") == printed(db, heap)


def test_the_suffix_does_not_choose_the_format(db, out):
    db.run(f"COPY (SELECT 1) TO '{out}/f.parquet'")
    assert (out / "f.parquet").read_text() == "1\n"


def test_partitions_are_copied_and_other_children_are_not(db):
    db.run("""CREATE TABLE parent (a int, b int GENERATED ALWAYS AS (a * 2) STORED);
        CREATE TABLE child () INHERITS (parent); INSERT INTO parent VALUES (1); INSERT INTO child VALUES (2);
        CREATE TABLE split (a int) PARTITION BY LIST (a); CREATE TABLE part PARTITION OF split DEFAULT;
        INSERT INTO split VALUES (3)""")
    assert rows_sent_by(db, "COPY parent TO STDOUT (FORMAT parquet)") == [(1,)]
    assert rows_sent_by(db, "COPY split TO STDOUT (FORMAT parquet)") == [(3,)]


def test_columns_match_by_position_or_by_name(db, out):
    db.run(f"""COPY (SELECT i AS x, -i AS y, i % 2 AS "K" FROM generate_series(1, 3) i) TO '{out}'
        (FORMAT parquet, partition_by ("K"), overwrite)""")
    db.run('CREATE TABLE target (id serial, y bigint, x text, "K" int)')
    db.run(f"COPY target (y, x) FROM '{out}/K=0/*' (FORMAT parquet)")
    db.run(f"""COPY target (y, x, "K") FROM '{out}' (FORMAT parquet, match_by name) WHERE y < -2""")
    assert db.run('SELECT id > 0, y, x, "K" FROM target') == [
        (True, 2, "-2", None),
        (True, -3, "3", 1),
    ]
    assert db.error(f"COPY target FROM '{out}' (FORMAT parquet)")[0] == "22P04"
    assert db.error(f"COPY target FROM '{out}' (FORMAT parquet, match_by name)")[0] == "42703"


def test_triggers_and_constraints_apply_and_may_copy_too(db, out):
    db.run(f"""COPY (SELECT generate_series(1, 3)) TO '{out}/f' (FORMAT parquet);
        CREATE TABLE outer_table (a int); CREATE TABLE inner_table (a int); CREATE TABLE checked (a int CHECK (a < 3));
        CREATE FUNCTION load() RETURNS trigger LANGUAGE plpgsql
            AS $$BEGIN COPY inner_table FROM '{out}/f' (FORMAT parquet); RETURN NEW; END$$;
        CREATE TRIGGER load BEFORE INSERT ON outer_table FOR EACH ROW EXECUTE FUNCTION load();
        COPY outer_table FROM '{out}/f' (FORMAT parquet)""")
    assert db.run("SELECT (SELECT sum(a) FROM outer_table), sum(a) FROM inner_table") == [(6, 18)]
    assert db.error(f"COPY checked FROM '{out}/f' (FORMAT parquet)")[0] == "23514"


@pytest.mark.parametrize("data", [b"", b"1\n2\n" * 99, b"PAR1" + bytes(99)])
def test_a_stream_that_is_not_parquet_leaves_the_connection_usable(db, data):
    db.run("CREATE TABLE IF NOT EXISTS plain (a int)")
    with pytest.raises(db.connection.Error, match="not a Parquet file"):
        copy(db, "COPY plain FROM STDIN (FORMAT parquet)", data)
    with pytest.raises(db.connection.Error, match="division by zero"):
        copy(
            db, "COPY (SELECT 1 / (2 - i) FROM generate_series(1, 2) i) TO STDOUT (FORMAT parquet)"
        )
    assert db.run("TABLE plain") == []


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("COPY (SELECT 1) TO PROGRAM 'true' (FORMAT parquet)", "0A000"),
        ("COPY (SELECT 1) TO '{out}/f' (FORMAT parquet, HEADER)", "HV00D"),
        ("COPY (SELECT 1) TO '{out}/f' (FORMAT parquet, FORMAT csv)", "42601"),
        ("COPY (SELECT 1) TO STDOUT (FORMAT parquet, file_size_bytes '1MB')", "22023"),
        ("COPY pg_am FROM '{out}/f' (FORMAT parquet, compression zstd)", "HV00D"),
    ],
)
def test_statements_that_are_refused(db, out, statement, code):
    assert (db.error(statement.format(out=out))[0], files_in(out)) == (code, [])


def test_privileges_are_those_of_copy(db, out):
    db.run("CREATE TABLE pay (who text, amount int); INSERT INTO pay VALUES ('me', 1), ('you', 2)")
    data, _ = copy(db, "COPY pay (who) TO STDOUT (FORMAT parquet)")
    role = db.role("SELECT (who), INSERT (who) ON pay")

    def code_of(statement):
        with db.acting_as(role):
            try:
                copy(db, statement, data)
            except db.connection.Error as error:
                return error.pgcode

    assert code_of("COPY pay (who) FROM STDIN (FORMAT parquet)") is None
    assert code_of("COPY pay (amount) FROM STDIN (FORMAT parquet)") == "42501"
    assert code_of("COPY pay TO STDOUT (FORMAT parquet)") == "42501"
    assert code_of(f"COPY pay (who) TO '{out}/f' (FORMAT parquet)") == "42501"
    assert code_of(f"COPY pay (who) FROM '{db.save(data)}' (FORMAT parquet)") == "42501"
    with db.settings({"default_transaction_read_only": "on"}):
        assert code_of("COPY pay (who) FROM STDIN (FORMAT parquet)") == "25006"

    db.run("ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON pay USING (who = 'me')")
    assert code_of("COPY pay (who) FROM STDIN (FORMAT parquet)") == "0A000"
    with db.acting_as(role):
        sent, _ = copy(db, "COPY pay (who) TO STDOUT (FORMAT parquet)")
    assert db.column(f"TABLE {db.table(db.save(sent))}") == ["me", "me"]
