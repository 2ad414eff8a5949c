"""Random heap tables of any type, for the tests of writing."""

import itertools

NUMBERS = itertools.count()

# Each type has an expression of the random whole number r, and values at its edges.
SCALARS = {
    "boolean": ("r % 2 = 0", []),
    "smallint": ("r % 30000 - 15000", ["-32768", "32767"]),
    "integer": ("r - 500000", ["-2147483648", "2147483647"]),
    "bigint": ("(r - 500000) * 1234567890123", ["-9223372036854775808", "9223372036854775807"]),
    "real": ("r / 7.0 - 9", ["NaN", "Infinity", "-0", "1e-45"]),
    "double precision": ("r / 7.0 - 9", ["NaN", "-Infinity", "-0", "0", "1e308"]),
    "numeric(4,0)": ("r % 9999 - 5000", ["-9999", "9999"]),
    "numeric(12,2)": ("r / 100.0 - 50", ["-9999999999.99"]),
    "numeric(19,4)": ("r * 1e9 / 7 - 1e13", ["999999999999999.9999", "-999999999999999.9999"]),
    "numeric(38,10)": ("(r - 500) * 1e20 / 7", ["-" + "9" * 28 + "." + "9" * 10]),
    "numeric(60,30)": ("r * 1e20 / 7", ["NaN", "1e-30"]),
    "date": ("date '2020-01-01' + r::int % 9000", ["infinity", "-infinity", "4713-01-01 BC", "5874897-12-31"]),
    "time": ("time '0:0' + r * interval '86.399 ms'", ["24:00"]),
    "timetz": ("timetz '0:0+05:30' + r * interval '1 s'", ["24:00-15:59"]),
    "timestamp": ("timestamp '1969-12-01' + r * interval '1000.000001 s'", ["infinity", "-infinity", "4713-01-01 BC", "294246-12-31"]),
    "timestamptz": ("to_timestamp(r * 1000.5)", ["infinity", "-infinity", "1800-01-01"]),
    "interval": ("make_interval(0, r::int % 30 - 9, 0, r::int % 77 - 40, 0, 0, r / 1e3)", ["-1 day +1 us", "-178000000 years"]),
    "text": ("repeat(chr(97 + r::int % 26), r::int % 9) || r", ["", "NULL", "\\N", "a\tb\r\n\\.", "é" * 70, "\U0010ffff" * 20, "\x7f" * 70]),
    "varchar(7)": ("r::text", ["", " "]),
    "char(8)": ("r::text", [""]),
    "bytea": ("decode(md5(r::text), 'hex')", ["", "\\x00", "\\x" + "ff" * 80, "\\x01" + "ff" * 80]),
    "uuid": ("md5(r::text)", ["ffffffff-ffff-ffff-ffff-ffffffffffff"]),
    "json": ("json_build_object('r', r)", ['{"a": 1,  "a": 2}', "null", "1.50"]),
    "jsonb": ("jsonb_build_array(r, r::text)", ["null", '"é"', "1.50"]),
    "inet": ("inet '10.0.0.0' + r", ["::1/64"]),
    "mood": ("(enum_range(NULL::mood))[r % 2 + 1]", []),
    "small_price": ("r % 100 / 10.0", []),
    "point": ("point(r / 3.0, r)", []),
    "int4range": ("int4range(0, r::int + 1)", ["empty"]),
    "tsrange": ("tsrange('2020-01-02', '2020-03-04'::timestamp + r * interval '1 s')", []),
    "varbit": ("r::bit(20)", [""]),
    "money": ("r / 100.0", []),
    "name": ("r::text", [""]),
    "oid": ("r", ["4294967295"]),
}  # fmt: skip

SUPPORT = """
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN small_price AS numeric(5,2) CHECK (VALUE >= 0)
"""
WHOLE = "(random() * {})::bigint"


def scalar(rng, kind, has_edges):
    expression, edges = SCALARS[kind]
    distinct = rng.choice([1, 5, 300, 1_000_000])
    source = rng.choice([WHOLE.format(distinct), f"(i / {rng.choice([1, 40])})::bigint"])
    value = f"(SELECT ({expression})::{kind} FROM (SELECT {source} AS r, i OFFSET 0) s)"
    if not (has_edges and edges and rng.random() < 0.7):
        return value
    listed = ", ".join("'" + edge.replace("'", "''") + "'" for edge in edges)
    edge = f"(ARRAY[{listed}]::{kind}[])[1 + floor(random() * {len(edges)})]"
    return f"CASE WHEN random() < 0.02 THEN {edge} ELSE {value} END"


def random_column(db, rng, kinds, has_edges, depth=0, may_be_list=True):
    """A type, and an expression of the row number i that gives its values."""
    shape = rng.choice(["scalar"] * (3 + 3 * depth) + ["struct"] + ["list"] * 2 * may_be_list)
    if shape == "scalar":
        kind = rng.choice(kinds)
        value = scalar(rng, kind, has_edges)
    elif shape == "list":
        element, item = random_column(db, rng, kinds, has_edges, depth + 1, False)
        kind = f"{element}[]"
        value = f"(ARRAY[{item}, {item}, {item}]::{kind})[1:floor(random() * 4)]"
    else:
        parts = [
            random_column(db, rng, kinds, has_edges, depth + 1) for _ in range(rng.randint(1, 3))
        ]
        kind = f"struct{next(NUMBERS)}"
        attributes = ", ".join(f"f{i} {part}" for i, (part, _) in enumerate(parts))
        db.run(
            f"CREATE TYPE {kind} AS (gone int, {attributes}); ALTER TYPE {kind} DROP ATTRIBUTE gone"
        )
        value = f"ROW({', '.join(part for _, part in parts)})::{kind}"
    nulls = rng.choice([0, 0, 0.1, 0.1, 0.9, 1])
    return kind, f"CASE WHEN random() >= {nulls} THEN {value} END"


def random_table(db, rng, row_count, kinds=tuple(SCALARS), has_edges=True, width=8):
    """The name of a new table, and the definitions of its columns, of which the first is `id`."""
    name = f"heap{next(NUMBERS)}"
    columns = [random_column(db, rng, kinds, has_edges) for _ in range(width)]
    definitions = ", ".join(["id int", *(f"c{i} {kind}" for i, (kind, _) in enumerate(columns))])
    db.run(f"CREATE TABLE {name} ({definitions}); SELECT setseed({rng.random()})")
    values = ", ".join(value for _, value in columns)
    db.run(f"INSERT INTO {name} SELECT i, {values} FROM generate_series(1, {row_count}) i")
    return name, definitions


def printed(db, table, where="true"):
    return db.column(f"SELECT t::text FROM {table} t WHERE {where} ORDER BY id")
