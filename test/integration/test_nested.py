"""Lists, structs, maps and variants."""

import json
import struct

import page_encodings as enc
import pytest
from parquet_schema import (
    LIST,
    MAP,
    REPEATED,
    REQUIRED,
    VARIANT,
    column,
    decimal,
    group,
    list_of,
    listed,
)

INTEGERS = list_of("a", column("element", "int32"))
POINT = group("a", column("x", "int32"), column("Y", "string"))


def read(db, field, values, declared="", **layout):
    return db.column(
        f"SELECT a::text FROM {db.table(db.write(field, values, **layout), declared and f'a {declared}')}"
    )


def test_null_empty_and_list_of_null_differ(db):
    values = [listed(items) for items in (None, [], [None], [1, None, 2], [3])]
    assert read(db, INTEGERS, values) == [None, "{}", "{NULL}", "{1,NULL,2}", "{3}"]
    assert read(db, INTEGERS, values, "jsonb") == [None, "[]", "[null]", "[1, null, 2]", "[3]"]
    assert read(db, INTEGERS, values, "numeric(3,1)[]")[3] == "{1.0,NULL,2.0}"
    assert (
        db.value(f"SELECT count(*) FROM {db.table(db.write(INTEGERS, values))} WHERE a IS NULL")
        == 1
    )
    assert read(db, POINT, [None, {}]) == [None, '{"Y": null, "x": null}']


@pytest.mark.parametrize(
    ("field", "value", "text"),
    [
        (column("a", "int32", REPEATED), [1, 2], "{1,2}"),
        (column("a", "int32", REPEATED), [], "{}"),
        (group("a", column("x", "int32"), repetition=REPEATED), [{"x": 1}], '[{"x": 1}]'),
        (
            group("a", column("element", "int32", REPEATED), logical=LIST),
            {"element": [1, 2]},
            "{1,2}",
        ),
        (
            group("a", group("bag", column("item", "int32"), repetition=REPEATED), converted=3),
            {"bag": [{"item": 1}]},
            "{1}",
        ),
        *(
            (
                group("a", group(name, column("x", "int32"), repetition=REPEATED), logical=LIST),
                {name: [{"x": 1}]},
                '[{"x": 1}]',
            )
            for name in ("array", "a_tuple")
        ),
        (
            group(
                "a",
                group("e", column("x", "int32"), column("y", "int32"), repetition=REPEATED),
                logical=LIST,
            ),
            {"e": [{"x": 1}]},
            '[{"x": 1, "y": null}]',
        ),
        (
            group(
                "a",
                group(
                    "array", column("array", "int32", REPEATED), repetition=REPEATED, logical=LIST
                ),
                logical=LIST,
            ),
            {"array": [{"array": [1, 2]}, {"array": []}]},
            "[[1, 2], []]",
        ),
        (
            list_of("a", list_of("element", column("element", "bool"))),
            listed([listed([True]), None, listed([]), listed([None, False])]),
            "[[true], null, [], [null, false]]",
        ),
        (
            group(
                "a",
                group("kv", column("k", "int32"), column("v", "string"), repetition=REPEATED),
                converted=2,
            ),
            {"kv": [{"k": 10, "v": "old"}, {"k": 2}, {"k": 10, "v": "new"}]},
            '{"2": null, "10": "new"}',
        ),
        (
            group(
                "a", group("kv", column("k", "string", REQUIRED), repetition=REPEATED), logical=MAP
            ),
            {"kv": [{"k": "x"}]},
            '["x"]',
        ),
        (
            group(
                "a",
                group("kv", column("k", "string"), column("v", "int32"), repetition=REPEATED),
                logical=MAP,
            ),
            {"kv": []},
            "{}",
        ),
    ],
)
def test_list_and_map_shapes(db, field, value, text):
    assert read(db, field, [value, value]) == [text, text]


def test_leaves_look_as_to_jsonb_prints_them(db):
    leaves = {
        "f": (column("f", "float"), 0.1, "0.1::real"),
        "n": (column("n", "double"), float("nan"), "'NaN'::float8"),
        "e": (column("e", "double"), 1.5e300, "1.5e300::float8"),
        "s": (column("s", "double"), -0.00012, "-0.00012::float8"),
        "d": (decimal("d", enc.INT32, 5, 2), 150, "1.50"),
        "b": (column("b", "binary"), b"\1", "'\\x01'::bytea"),
        "t": (column("t", "utc_us"), 1, "'1970-01-01 00:00:00.000001Z'::timestamptz"),
        "day": (column("day", "date"), 1, "'1970-01-02'::date"),
        "j": (column("j", "json"), '{"z":[1,{}],"a":"x"}', """'{"z":[1,{}],"a":"x"}'::jsonb"""),
        "u": (column("u", "uint64"), 2**63, "9223372036854775808"),
    }
    field = group("a", *(leaf for leaf, _, _ in leaves.values()))
    expected = db.value(
        f"SELECT to_jsonb(r)::text FROM (SELECT {', '.join(f'{sql} AS {name}' for name, (_, _, sql) in leaves.items())}) r"
    )
    assert read(db, field, [{name: value for name, (_, value, _) in leaves.items()}]) == [expected]


def test_composite_types(db):
    db.run(
        "CREATE TYPE pair AS (y varchar(2), gone int, x bigint, extra int); ALTER TYPE pair DROP ATTRIBUTE gone"
    )
    assert read(db, POINT, [{"x": 1, "Y": "a"}, {}, None], "pair") == ["(a,1,)", "(,,)", None]
    points = list_of("a", group("element", column("unused", "int32", REPEATED), *POINT.children))
    assert read(db, points, [listed([{"x": 1, "unused": [1, 2]}, None, {"Y": "b"}])], "pair[]") == [
        '{"(,1,)",NULL,"(b,,)"}'
    ]
    assert (
        db.error(f"SELECT * FROM {db.table(db.write(POINT, [{'Y': 'long'}]), 'a pair')}")[0]
        == "22001"
    )


@pytest.mark.parametrize(
    ("field", "declared", "advice"),
    [
        (POINT, "integer", "jsonb"),
        (INTEGERS, "integer", "integer[]"),
        (INTEGERS, "date[]", "integer[]"),
    ],
)
def test_impossible_type_says_what_to_declare(db, field, declared, advice):
    code, text = db.error(f"SELECT * FROM {db.table(db.write(field, [None]), f'a {declared}')}")
    assert (code, f"Declare it as {advice}," in text) == ("42804", True)


def test_struct_field_reads_and_prunes_on_its_leaf_alone(db):
    path = db.write(
        POINT, [{"x": i, "Y": "y" * 1000} if i % 10 else None for i in range(100)], group_rows=10
    )
    table = db.table(path, "x int OPTIONS (column_name 'a.x')", read_mode="range")
    assert db.column(f"SELECT x FROM {table} WHERE x IS NULL OR x = 5") == [None, 5] + [None] * 9
    assert db.scan(f"SELECT x FROM {table} WHERE x = 15")["Row Groups Pruned"] == 9
    assert db.scan(f"SELECT x FROM {table}")["Bytes Read"] < 30_000


@pytest.mark.parametrize("splits_rows", [False, True])
@pytest.mark.parametrize("page_index", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_chosen_rows_across_pages(db, splits_rows, page_index, version):
    items = [
        None if i % 17 == 3 else [f"{i}.{j}" for j in range(9000 if i == 2500 else i % 6)]
        for i in range(5000)
    ]
    path = db.write(
        [column("id", "int32"), list_of("a", column("element", "string"))],
        [{"id": i, "a": listed(item)} for i, item in enumerate(items)],
        page_entries=301,
        splits_rows=splits_rows,
        page_index=page_index,
        version=version,
        encoding=enc.DICTIONARY,
        dictionary_pages=20,
    )
    table = db.table(path, read_mode="range")
    assert db.column(f"SELECT a FROM {table}") == items
    for step in 3, 499, 2500:
        assert (
            db.column(f"SELECT a FROM {table} WHERE id % {step} = 0 OR id = 4999")
            == items[:-1:step] + items[-1:]
        )
    if page_index and not splits_rows:
        assert db.scan(f"SELECT a FROM {table} WHERE id = 4000")["Pages Skipped"] > 50


def test_leaves_that_disagree(db):
    def swap_in_longer_list(footer):
        chunks = footer[4][0][1]
        chunks[1][3].update({key: chunks[2][3][key] for key in (5, 6, 7, 9)})

    pairs = group("a", column("x", "int32"), column("y", "int32"), repetition=REPEATED)
    other = group("b", column("y", "int32"), repetition=REPEATED)
    path = db.write(
        [pairs, other],
        [{"a": [{"x": 1}], "b": [{"y": 1}, {"y": 2}]}],
        edit_footer=swap_in_longer_list,
    )
    assert db.error(f"SELECT a FROM {db.table(path)}")[0] == "XX001"


def require_extension(db, name):
    if not db.run("SELECT name FROM pg_available_extensions WHERE name = %s", name):
        pytest.skip(f"{name} is not installed")
    db.run(f"CREATE EXTENSION {name}")


def test_postgis(db):
    require_extension(db, "postgis")
    table = db.table(
        db.write(column("a", "geometry"), [struct.pack("<BIdd", 1, 1, 30, 10), None]), "a geometry"
    )
    assert db.column(f"SELECT ST_AsText(a) FROM {table}") == ["POINT(30 10)", None]


def test_pgvector(db):
    require_extension(db, "vector")
    floats = list_of("a", column("element", "float"))
    assert read(db, floats, [listed([1.5, 2.0]), None], "vector(2)") == ["[1.5,2]", None]
    assert (
        db.error(f"SELECT * FROM {db.table(db.write(floats, [listed([1.0])]), 'a vector(2)')}")[0]
        == "22000"
    )


NAMES = bytes([1, 3, 0, 1, 2, 3]) + b"bac"
OBJECT = (
    bytes([2, 2, 1, 2, 2, 0, 4]) + b"\x05x" + b"\x0c\x07"
)  # {"a": 7, "c": "x"}, stored back to front


def variant(typed=None):
    return group(
        "a",
        column("metadata", "binary", REQUIRED),
        column("value", "binary"),
        *([typed] if typed else []),
        logical=VARIANT,
    )


def shredded(name, kind):
    return group(name, column("value", "binary"), column("typed_value", kind), repetition=REQUIRED)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (b"\0", "null"),
        (b"\x04", "true"),
        (b"\x10\xfe\xff", "-2"),
        (b"\x20\x02" + struct.pack("<i", -150), "-1.50"),
        (b"\x28\x00" + (10**30).to_bytes(16, "little"), str(10**30)),
        (b"\x38" + struct.pack("<f", 0.1), "0.1"),
        (b"\x2c" + struct.pack("<i", 1), '"1970-01-02"'),
        (b"\x4c" + struct.pack("<q", -1), '"1969-12-31T23:59:59.999999"'),
        (b"\x40\x02\0\0\0\xc3\xa9", '"é"'),
        (b"\x3c\x01\0\0\0\xff", '"\\\\xff"'),
        (bytes([3, 2, 0, 1, 2, 0, 8]), "[null, false]"),
        (OBJECT, '{"a": 7, "c": "x"}'),
    ],
)
def test_plain_variants(db, value, text):
    assert read(db, variant(), [{"metadata": NAMES, "value": value}, None]) == [text, None]


def test_shredded_variants(db):
    fields = variant(group("typed_value", shredded("b", "int64"), shredded("c", "string")))
    rows = [
        {"typed_value": {"b": {"typed_value": 1}, "c": {"value": b"\0"}}},
        {"typed_value": {"b": {}, "c": {}}, "value": OBJECT},
        {"value": b"\x04"},
        {},
    ]
    assert read(db, fields, [{"metadata": NAMES, **row} for row in rows]) == [
        '{"b": 1, "c": null}',
        '{"a": 7}',
        "true",
        "null",
    ]
    elements = variant(list_of("typed_value", shredded("element", "string")))
    row = {
        "metadata": b"\x01\0",
        "typed_value": listed([{"typed_value": "x"}, {"value": b"\x04"}, {}]),
    }
    assert json.loads(read(db, elements, [row])[0]) == ["x", True, None]


@pytest.mark.parametrize(
    ("typed", "row", "problem"),
    [
        (column("typed_value", "int32"), {"value": b"\x04", "typed_value": 1}, "conflicting"),
        (
            group("typed_value", shredded("b", "int64")),
            {"value": b"\x04", "typed_value": {"b": {}}},
            "non-object",
        ),
        (column("typed_value", "uint32"), {"typed_value": 1}, "unsupported shredded type"),
        (None, {"value": OBJECT[:-1]}, "invalid VARIANT"),
        (
            None,
            {"value": bytes([3, 9, *[0] * 9, 12]) + bytes([3, 8, *[0] * 8, 1, 0])},
            "invalid VARIANT",
        ),
    ],
)
def test_invalid_variants(db, typed, row, problem):
    path = db.write(variant(typed), [{"metadata": NAMES, **row}])
    code, text = db.error(f"SELECT * FROM {db.table(path)}")
    assert code in ("XX001", "22P03")
    assert problem in text
    assert path in text
