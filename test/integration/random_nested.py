"""Random nested columns, whose files differ in shape, and random expressions on their fields."""

import json
import math
import struct

from page_encodings import INT64
from parquet_schema import (
    MAP,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    VARIANT,
    column,
    decimal,
    group,
    list_of,
)

# Few names, so that random paths often lead somewhere. One is also an index.
NAMES = ["a", "b", "1"]
SCALARS = {
    "string": ["a", "b", "1", "-5", "1.50", "true", "2024-01-02", "ä", ""],
    "int32": [0, 1, -5, 70000],
    "int64": [0, 1, -5, 2**40, 2**63 - 1],
    "double": [0.0, -0.0, 1.0, 1.5, -5.0, 1e22, 1e-7, 0.1, math.nan, math.inf],
    "float": [1.0, 1.5, 0.1],
    "bool": [True, False],
    "decimal": [0, 100, 150, -500],
    "date": [19724, 0, -800000],
    "timestamp_us": [1704153600 * 10**6, 1500000, 1],
    "utc_us": [1704153600 * 10**6, 1],
    "binary": [b"a", b"\xff"],
    "uuid": [bytes(range(16))],
    "json": ['{"a": 1, "b": {"a": "a"}}', '["a", 1]', "null", '"a"', "1.0"],
    "null": [None],
}
COMMON = ["string"] * 6 + ["int32", "int64", "double", "bool", "decimal"] * 2


def random_json(rng, depth):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice([None, True, False, 1, -5, 2**40, 1.5, 1.0, "a", "b", "1", "ä"])
    if rng.random() < 0.3:
        return [random_json(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {name: random_json(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


METADATA = bytes([1, len(NAMES), *range(len(NAMES) + 1)]) + "".join(NAMES).encode()


def variant_bytes(value):
    if value is None or isinstance(value, bool):
        return bytes([{None: 0, True: 4, False: 8}[value]])
    if isinstance(value, str):
        return bytes([len(value.encode()) << 2 | 1]) + value.encode()
    if not isinstance(value, (list, dict)):
        return (
            struct.pack("<Bq", 24, value)
            if isinstance(value, int)
            else struct.pack("<Bd", 28, value)
        )
    is_object = isinstance(value, dict)
    children = [variant_bytes(child) for child in (value.values() if is_object else value)]
    offsets = [sum(map(len, children[:i])) for i in range(len(children) + 1)]
    ids = bytes(NAMES.index(name) for name in value) if is_object else b""
    head = bytes([4 | (2 if is_object else 3), len(children)]) + ids
    return head + struct.pack(f"<{len(offsets)}H", *offsets) + b"".join(children)


def shredding(rng, depth):
    """The fields of one level of a variant, and a function that splits a value between them."""
    kind = rng.choice(
        ["none", "string", "int64", "double"] + ["object"] * 3 * depth + ["list"] * depth
    )
    binary = column("value", "binary")
    if kind == "none":
        return [binary], lambda value: {"value": variant_bytes(value)}
    if kind == "object":
        levels = {name: shredding(rng, depth - 1) for name in rng.sample(NAMES, 2)}
        typed = group(
            "typed_value", *(group(n, *f, repetition=REQUIRED) for n, (f, _) in levels.items())
        )
    elif kind == "list":
        fields, split_element = shredding(rng, depth - 1)
        typed = list_of("typed_value", group("element", *fields, repetition=REQUIRED))
    else:
        typed = column("typed_value", kind)

    def split(value):
        if (
            type(value)
            is not {"object": dict, "list": list, "string": str, "int64": int, "double": float}[
                kind
            ]
        ):
            return {"value": variant_bytes(value)}
        if kind == "list":
            return {"typed_value": {"list": [{"element": split_element(item)} for item in value]}}
        if kind != "object":
            return {"typed_value": value}
        rest = {name: item for name, item in value.items() if name not in levels}
        shredded = {
            name: level[1](value[name]) if name in value else {} for name, level in levels.items()
        }
        return {"value": variant_bytes(rest) if rest else None, "typed_value": shredded}

    return [binary, typed], split


def random_field(rng, name, depth, kind=None):
    """A Field, and a function that gives a random value for it."""
    kinds = ["struct"] * 4 + ["list", "list", "map", "map", "variant"] if depth else []
    kind = kind or rng.choice(kinds * 2 + COMMON + rng.sample(list(SCALARS), 5))
    if kind == "struct":
        members = [random_field(rng, n, depth - 1) for n in rng.sample(NAMES, rng.randrange(1, 4))]
        field = group(name, *(member for member, _ in members))

        def make():
            return {member.name: value() for member, value in members}
    elif kind == "list":
        element, value = random_field(rng, "element", depth - 1)
        field = list_of(name, element)

        def make():
            return {"list": [{"element": value()} for _ in range(rng.randrange(4))]}
    elif kind == "map":
        key_kind, keys = rng.choice([("string", NAMES)] * 3 + [("int32", [0, 1, 2])])
        member, value = random_field(rng, "value", depth - 1)
        pairs = group("key_value", column("key", key_kind, REQUIRED), member, repetition=REPEATED)
        field = group(name, pairs, logical=MAP)

        def make():
            return {
                "key_value": [
                    {"key": k, "value": value()} for k in rng.choices(keys, k=rng.randrange(4))
                ]
            }
    elif kind == "variant":
        fields, split = shredding(rng, 2)
        field = group(name, column("metadata", "binary", REQUIRED), *fields, logical=VARIANT)

        def make():
            return {"metadata": METADATA} | split(random_json(rng, 3))
    else:
        field = decimal(name, INT64, 9, 2) if kind == "decimal" else column(name, kind)

        def make():
            return rng.choice(SCALARS[kind])

    field.repetition = REQUIRED if kind != "null" and rng.random() < 0.2 else OPTIONAL
    return field, lambda: None if field.repetition == OPTIONAL and rng.random() < 0.15 else make()


def random_path(rng, gives_text):
    steps = rng.choices([*NAMES * 3, 0, -1, 2, "zz"], k=rng.choice([1, 1, 1, 2, 2, 3]))
    style = rng.choice(["arrows"] * 3 + ["list", "subscripts"])
    quoted = [repr(step) for step in steps]
    if style == "list":
        return f"(c #>{'>' * gives_text} '{{{','.join(map(str, steps))}}}')"
    if style == "subscripts":
        return f"(c[{']['.join(quoted)}]{' #>> ARRAY[]::text[]' * gives_text})"
    return f"({' -> '.join(['c', *quoted[:-1]])} ->{'>' * gives_text} {quoted[-1]})"


def random_subject(rng):
    return "c" if rng.random() < 0.5 else random_path(rng, False)


def random_condition(rng):
    text, subject, name = random_path(rng, True), random_subject(rng), rng.choice(NAMES)
    scalar = rng.choice(["a", "b", 1, -5, 1.5, 1.0, 0.1, True, "2024-01-02", "NaN", 2**40])
    contained = rng.choice(
        [{name: scalar}] * 4
        + [
            {name: {"a": scalar}},
            [scalar],
            {name: [scalar]},
            [{name: scalar}],
            scalar,
            {name: None},
        ]
        + [random_json(rng, 2)] * 3
    )
    return rng.choice(
        [f"{subject} @> '{json.dumps(contained)}'"] * 5
        + [f"{text} {rng.choice(['=', '=', '<', '>=', '<>'])} '{rng.choice(SCALARS['string'])}'"]
        * 4
        + [f"{subject} ? '{name}'"] * 2
        + [
            f"{subject} ?| '{{a,zz}}'",
            f"{subject} ?& '{{a,b}}'",
            f"'{json.dumps(contained)}' <@ {subject}",
        ]
        + [
            f"{text} IS NULL",
            f"{subject} IS NULL",
            f"{subject} IS NOT NULL",
            f"{text} IN ('a', '1')",
        ]
        + [f"{subject} = '1'", f"jsonb_typeof({subject}) = 'object'", f"md5({text}) < '8'"]
    )


def random_value(rng):
    """An expression that cannot fail, and that min() takes."""
    text = random_path(rng, True)
    return rng.choice(
        [text] * 4
        + [f"({random_condition(rng)})::int"] * 5
        + [f"{random_subject(rng)}::text", f"jsonb_typeof({random_subject(rng)})", f"upper({text})"]
    )


def random_cast(rng):
    """An expression that fails for many rows."""
    return rng.choice(
        [
            f"{random_path(rng, True)}::{kind}"
            for kind in ("int", "bigint", "numeric", "float8", "real")
        ]
        + [
            f"{random_path(rng, True)}::{kind}"
            for kind in ("bool", "date", "timestamp", "timestamptz")
        ]
        + [f"{random_path(rng, False)}::{kind}" for kind in ("int", "numeric", "float8", "bool")]
        + [f"jsonb_array_length({random_subject(rng)})"] * 2
    )


def random_query(rng):
    """A query in which {} stands for a table with the columns id and c."""
    value, other, condition = random_value(rng), random_value(rng), random_condition(rng)

    return rng.choice(
        [
            f"SELECT id, {value} FROM {{}} WHERE {condition} ORDER BY id",
            f"SELECT id, min({value}), min({other}) FROM {{}} GROUP BY id ORDER BY id",
            f"SELECT {value}, count(*), sum(id) FROM {{}} WHERE {condition} GROUP BY 1 ORDER BY 1",
            f"SELECT sum(id) FROM {{}} WHERE {condition} OR {random_condition(rng)}",
            f"SELECT sum(id) FROM {{}} WHERE NOT ({condition}) AND {random_condition(rng)}",
            f"SELECT sum(id) FILTER (WHERE {condition}), count(DISTINCT {value}) FROM {{}}",
            f"SELECT {value}, array_agg({other} ORDER BY id) FROM {{}} GROUP BY 1 ORDER BY 1",
            # PostgreSQL would not sort by the second key if it is the same expression as the first.
            f"SELECT * FROM (SELECT {value}, {other}, count(*) FROM {{}} GROUP BY ROLLUP (1, 2) OFFSET 0) s ORDER BY 1, 2, 3",
            f"SELECT id, {other} FROM {{}} ORDER BY {value} DESC NULLS LAST, id LIMIT 7",
            f"SELECT id, lag({value}) OVER (PARTITION BY {other} ORDER BY id) FROM {{}} ORDER BY id",
            f"SELECT n, {value} FROM numbers LEFT JOIN {{}} ON id = n * 3 AND {condition} ORDER BY n",
            f"SELECT n, {value} FROM numbers FULL JOIN {{}} ON id = n * 9 WHERE ({condition}) IS NOT TRUE ORDER BY n, id",
            f"SELECT n, count(*), min({other}) FROM {{}} JOIN numbers ON n::text = ({value})::text GROUP BY n ORDER BY n",
            f"SELECT n, (SELECT min({value}) FROM {{}} WHERE id % 50 = n AND {condition}) FROM numbers WHERE n < 9 ORDER BY n",
            f"SELECT n FROM numbers WHERE n::text IN (SELECT ({value})::text FROM {{}}) ORDER BY n",
            f"SELECT v, count(*) FROM (SELECT {value} AS v FROM {{}} WHERE {condition} OFFSET 0) s GROUP BY v ORDER BY v",
        ]
    )
