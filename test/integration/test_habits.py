"""Files with the habits of their writers, which a reader must not take at face value."""

import struct

import pytest
from page_encodings import BINARY, DICTIONARY, FIXED, INT32, INT64
from parquet_schema import REQUIRED, column, decimal, group, list_of, listed
from parquet_writer import metadata_of


def texts(db, table, expression="a", where="true"):
    return db.column(f"SELECT ({expression})::text FROM {table} WHERE {where}")


@pytest.mark.parametrize("path", [None, []])
def test_chunks_without_their_path(db, path):
    def leave_out(footer):
        for leaf in range(2):
            metadata_of(footer, leaf=leaf)[3] = path

    fields = [column("a", "int32"), group("s", column("b", "string"))]
    table = db.table(db.write(fields, [{"a": 1, "s": {"b": "x"}}], edit_footer=leave_out))
    assert db.run(f"SELECT * FROM {table}") == [(1, {"b": "x"})]


@pytest.mark.parametrize("writer", ["Polars", "Arrow2 - Native Rust implementation of Arrow"])
def test_a_dictionary_chunk_that_counts_no_nulls(db, writer):
    def count_none(footer):
        statistics = metadata_of(footer)[12]
        statistics[3] = type(statistics[3])(0)

    path = db.write(
        column("a", "string"),
        ["b", "d", None, "b"] * 3,
        encoding=DICTIONARY,
        created_by=writer,
        edit_footer=count_none,
    )
    table = db.table(path)
    assert texts(db, table, where="a IS NULL") == [None] * 3
    assert db.column(f"SELECT a FROM {table} ORDER BY a DESC LIMIT 1") == [None]


JULIAN_DAYS = [-719_164, -281_064, 18_294]
AS_JULIAN = ["0001-01-01", "1200-06-15", "2020-02-02"]
AS_GREGORIAN = ["0001-12-30 BC", "1200-06-22", "2020-02-02"]


@pytest.mark.parametrize(
    ("notes", "dates"),
    [
        ({"writer.model.name": "4.0.0", "writer.date.proleptic": "false"}, AS_JULIAN),
        ({"writer.model.name": "2.3.9"}, AS_JULIAN),
        ({"writer.model.name": "4.0.0", "writer.date.proleptic": "true"}, AS_GREGORIAN),
        ({"writer.model.name": "3.1.2"}, AS_GREGORIAN),
        ({"writer.model.name": "avro"}, AS_GREGORIAN),
    ],
)
def test_hives_dates(db, notes, dates):
    table = db.table(
        db.write(column("a", "date"), JULIAN_DAYS, key_values=notes, group_rows=1, bloom=True)
    )
    assert texts(db, table) == dates
    for date in dates:
        assert texts(db, table, where=f"a = '{date}'") == [date]


def test_hives_timestamps(db):
    notes = {"writer.model.name": "4.0.0", "writer.date.proleptic": "false"}
    as_int96 = [struct.pack("<qi", 0, day + 2_440_588) for day in JULIAN_DAYS]
    table = db.table(db.write(column("a", "int96"), as_int96, key_values=notes))
    assert texts(db, table, "a::date") == AS_JULIAN
    as_int64 = [day * 86_400_000 for day in JULIAN_DAYS]
    table = db.table(db.write(column("a", "utc_ms"), as_int64, key_values=notes))
    assert texts(db, table, "a::date") == AS_GREGORIAN


SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"


@pytest.mark.parametrize(
    ("notes", "is_variant"),
    [
        (None, False),
        ({"org.apache.spark.version": "4.0.0"}, True),
        ({"org.apache.spark.version": "4.0.0", SPARK_SCHEMA: '{"type":"variant"}'}, True),
        ({"org.apache.spark.version": "4.0.0", SPARK_SCHEMA: '{"type":"struct"}'}, False),
    ],
)
def test_only_sparks_metadata_and_value_are_a_variant(db, notes, is_variant):
    field = group("a", column("metadata", "binary", REQUIRED), column("value", "binary", REQUIRED))
    path = db.write(field, [{"metadata": b"\x01\x00\x00", "value": b"\x0c\x07"}], key_values=notes)
    wanted = 7 if is_variant else {"metadata": "\\x010000", "value": "\\x0c07"}
    assert db.value(f"SELECT a FROM {db.table(path)}") == wanted
    for cache in "0", "64MB":
        with db.settings({"parquet_fdw.footer_cache_size": cache}):
            found = db.value(f"SELECT a->>'value' FROM {db.table(path, 'a jsonb')}")
            assert found == (None if is_variant else "\\x0c07")


@pytest.mark.parametrize(
    ("precision", "scale", "inferred", "text"),
    [
        (3, 5, "numeric(5,5)", "0.00123"),
        (0, 2, "numeric(38,2)", "1.23"),
        (3, -2, "numeric", "12300"),
        (5000, 1, "numeric(1000,1)", "12.3"),
    ],
)
@pytest.mark.parametrize("physical", [INT64, BINARY])
def test_a_decimal_keeps_its_scale_whatever_its_precision(
    db, physical, precision, scale, inferred, text
):
    table = db.table(db.write(decimal("a", physical, precision, scale), [123]))
    assert db.types(table) == {"a": inferred}
    assert texts(db, table) == texts(db, table, where=f"a = {text}") == [text]


@pytest.mark.parametrize(("physical", "length"), [(INT32, None), (INT64, None), (FIXED, 9)])
@pytest.mark.parametrize("declared", ["numeric", "numeric(10,2)", "float8"])
def test_a_decimal_beyond_its_precision(db, physical, length, declared):
    path = db.write(decimal("a", physical, 4, 2, length), [12345678, 125], bloom=True)
    table = db.table(path, f"a {declared}")
    assert texts(db, table) == ["123456.78", "1.25"]
    assert texts(db, table, where="a = 123456.78") == ["123456.78"]
    assert db.value(f"SELECT sum(a)::text FROM {table}") == "123458.03"
    assert db.error(f"SELECT * FROM {db.table(path, 'a numeric(4,2)')}")[0] == "22003"


def test_a_decimal_beyond_any_storage_is_not_cut(db):
    path = db.write(decimal("a", FIXED, 4, 2, 16), [2**64 + 5])
    assert db.error(f"SELECT * FROM {db.table(path, 'a numeric')}")[0] == "22003"


def test_a_small_integer_beyond_its_width(db):
    path = db.write(column("a", "int16"), [100_000])
    assert texts(db, db.table(path, "a integer")) == ["100000"]
    assert db.error(f"SELECT * FROM {db.table(path)}")[0] == "22003"


def test_strings_as_bare_binary(db):
    fields = [
        column("a", "binary"),
        group("s", column("town", "binary")),
        list_of("l", column("element", "binary")),
        column("b", "bson"),
    ]
    town = "Malmö".encode()
    path = db.write(fields, [{"a": town, "s": {"town": town}, "l": listed([town]), "b": b"\xff"}])
    table = db.table(path, binary_as_text="true")
    assert db.types(table) == {"a": "text", "s": "jsonb", "l": "text[]", "b": "bytea"}
    assert db.run(f"SELECT a, s, l FROM {table} WHERE a = 'Malmö'") == [
        ("Malmö", {"town": "Malmö"}, ["Malmö"])
    ]
    declared = db.table(path, "a bytea, l jsonb", binary_as_text="true")
    assert db.run(f"SELECT a::text, l FROM {declared}") == [("\\x" + town.hex(), ["Malmö"])]
    assert db.value(f"SELECT s FROM {db.table(path)}") == {"town": "\\x" + town.hex()}


def test_a_variant_stays_binary_among_text(db):
    field = group("a", column("metadata", "binary", REQUIRED), column("value", "binary", REQUIRED))
    row = {"metadata": b"\x01\x00\x00", "value": b"\x0c\xff"}
    path = db.write(field, [row], key_values={"org.apache.spark.version": "4.0.0"})
    assert texts(db, db.table(path, binary_as_text="true", invalid_text="replace")) == ["-1"]


@pytest.mark.parametrize(
    ("escaped", "text"),
    [
        (r"a\u0000b", "a\ufffdb"),
        (r"\ud83d!\ude00", "\ufffd!\ufffd"),
        (r"\\u0000 \ud83d\ude00 \\\u0000", "\\u0000 \U0001f600 \\\ufffd"),
    ],
)
@pytest.mark.parametrize("kind", ["json", "string"])
def test_json_that_escapes_what_cannot_be_stored(db, kind, escaped, text):
    document = f'{{"said": "{escaped}"}}'
    fields = [column("a", kind), group("s", column("a", "json"))]
    path = db.write(fields, [{"a": document, "s": {"a": document}}])
    for declared in "jsonb", "json":
        table = db.table(path, f"a {declared}, s jsonb", invalid_text="replace")
        assert db.run(f"SELECT a->>'said', s#>>'{{a,said}}' FROM {table}") == [(text, text)]
    assert texts(db, db.table(path, "a text", invalid_text="replace")) == [document]
    for columns in "a jsonb", "s jsonb":
        assert "invalid_text" in db.error(f"SELECT * FROM {db.table(path, columns)}")[1]


def test_a_struct_that_repeats_a_name(db):
    def repeat_name(footer):
        footer[2][3][4] = "x"
        metadata_of(footer, leaf=1)[3] = ["a", "x"]

    field = group("a", column("x", "int32"), column("y", "int32"))
    table = db.table(db.write(field, [{"x": 1, "y": 2}], edit_footer=repeat_name))
    assert db.value(f"SELECT a FROM {table}") == {"x": 1, "x_2": 2}
