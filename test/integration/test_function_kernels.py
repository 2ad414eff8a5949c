"""Each function that has a kernel must agree with PostgreSQL's own, for results and for errors."""

import functools
import os
import random

import page_encodings as enc
import pytest
from conftest import Database
from function_cases import FAMILIES, micros
from heap_oracle import Query, compare, outcome
from kernel_oracle import check_call, check_kernel, outcomes_by_row
from parquet_schema import column

SEED = os.environ.get("TEST_SEED", "0")
CALLS = [(family, call) for family, (_, _, calls, *_) in FAMILIES.items() for call in calls]


@functools.cache
def tables_of(db, family, has_edges):
    """A foreign table and its heap copy. Every other row group has dictionaries."""
    fields, columns, _, ordinary, edges = FAMILIES[family]
    values = (edges if has_edges else ordinary)(random.Random(f"{SEED} {family}"))
    rows = [row | {"id": i} for i, row in enumerate(values)]
    folder = f"{family}_{has_edges}"
    for first in range(0, len(rows), 200):
        encoding = enc.DICTIONARY if first % 400 else enc.PLAIN
        part = rows[first : first + 200]
        db.write(
            [column("id", "int32"), *fields], part, f"{folder}/{first}.parquet", encoding=encoding
        )
    table = db.table(db.directory / folder, f"id int, {columns}")
    db.run(f"CREATE TABLE {folder} AS TABLE {table}")
    return table, folder


@pytest.mark.parametrize(("family", "call"), CALLS)
def test_results_and_errors(db, family, call):
    with db.settings({"timezone": "Europe/Berlin"}):
        check_kernel(db, *tables_of(db, family, False), call, most_by_host=0.03)
        check_call(db, *tables_of(db, family, True), call)


@functools.cache
def sorted_tables_of(db, family):
    """Row groups of three rows, in which each column has neighbouring values."""
    fields, columns, _, ordinary, edges = FAMILIES[family]
    rng = random.Random(f"{SEED} sorted {family}")
    rows = rng.sample(edges(rng), 150) + rng.sample(ordinary(rng), 60)
    values = {
        field.name: sorted((row[field.name] for row in rows), key=lambda v: (v is None, v != v, v))
        for field in fields
    }
    rows = [{"id": i} | {name: values[name][i] for name in values} for i in range(len(rows))]
    path = db.write([column("id", "int32"), *fields], rows, group_rows=3, nan_counts=True)
    table = db.table(path, f"id int, {columns}")
    db.run(f"CREATE TABLE sorted_{family} AS TABLE {table}")
    return table, f"sorted_{family}"


@pytest.mark.parametrize(("family", "call"), CALLS)
def test_pruning_loses_no_row(db, family, call):
    table, heap = sorted_tables_of(db, family)
    with db.settings({"timezone": "Europe/Berlin"}):
        results, _ = outcomes_by_row(db, heap, call)
        values = sorted(set(results.values()) - {None})
        tests = random.Random(f"{SEED} {call}").sample(values, min(len(values), 12))
        sound = f"id = ANY('{{{','.join(map(str, results))}}}')"
        for test in ["IS NULL", *(db.value("SELECT '= ' || quote_literal(%s)", v) for v in tests)]:
            # The CASE is for the heap, whose quals might run in any order.
            expected = f"SELECT id FROM {heap} WHERE CASE WHEN {sound} THEN ({call}) {test} END"
            actual = f"SELECT max(id) FROM {table} WHERE {sound} AND ({call}) {test} GROUP BY id"
            assert sorted(db.run(actual)) == sorted(db.run(expected)), test


@pytest.fixture(scope="module")
def hours(db):
    """Two years of hours, in one row group for each week."""
    start = micros("2023-01-01")
    fields = [column("id", "int32"), column("t", "timestamp_us"), column("z", "utc_us")]
    fields += [column("f", "double"), column("s", "string")]
    rows = [
        {"id": i, "t": (t := start + i * 3600 * 10**6), "z": t, "f": t / 10**6, "s": f"{i:05}-x"}
        for i in range(104 * 168)
    ]
    table = db.table(db.write(fields, rows, group_rows=168))
    db.run(f"CREATE TABLE hours AS TABLE {table}")
    return table


@pytest.mark.parametrize(
    "qual",
    [
        "(z AT TIME ZONE 'Europe/Berlin')::date = '2024-03-31'",
        "(t AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Berlin')::date = '2023-10-29'",
        "z AT TIME ZONE 'Europe/Berlin' = '2023-10-29 02:00'",
        "date_trunc('day', z, 'America/New_York') = '2023-11-05 04:00Z'",
        "date_bin('6 hours', t, '2000-01-01') = '2024-02-29 06:00'",
        "floor(extract(epoch FROM z) / 3600) * 3600 BETWEEN 1700000000 AND 1700100000",
        "extract(epoch FROM t) * 1000 BETWEEN 1700000000000 AND 1700100000000",
        "extract(epoch FROM t) / 60 BETWEEN 28333333 AND 28335000",
        "date_part('epoch', z) / 86400 BETWEEN 19700 AND 19701",
        "t + interval '1 month' BETWEEN '2024-02-29' AND '2024-02-29 23:00'",
        "z - interval '1 day' = '2023-10-28 12:00Z'",
        "to_timestamp(f)::date = '2024-01-01'",
        "to_timestamp(id * 3600 + 1672531200) = '2024-01-01'",
        "to_char(t, 'YYYY-MM-DD') = '2024-05-05'",
        "t::date::text = '2024-05-05'",
        "(t, id) > ('2024-12-27', 5)",
        "(t, id) <= ('2023-01-02', 24)",
        "round(id / 100.0) = 50",
        "-id / 100 = -50",
        "width_bucket(id, 0, 20000, 200) = 7",
        "left(s, 3) = '077'",
        "substr(s, 1, 3) = '077'",
        "s ~ '^077[0-4]'",
        "CASE WHEN id < 50 THEN t END = '2023-01-02'",
    ],
)
def test_monotonic_functions_prune(db, hours, qual):
    with db.settings({"timezone": "Europe/Berlin"}):
        query = f"SELECT id FROM {{}} WHERE {qual} ORDER BY id"
        assert compare(db, Query(query), hours, "hours", [{}])
        assert outcome(db, query, "hours")
        assert db.scan(query.replace("{}", hours))["Row Groups Pruned"] >= 102


@pytest.mark.parametrize(
    "collation", ["C", "und-x-icu", "tr-x-icu", "lt-x-icu", "el-x-icu", "C.utf8"]
)
@pytest.mark.parametrize("call", ["lower({})", "upper({})", "{} ILIKE '%i%'", "{} ILIKE '%ä_b%'"])
def test_case_follows_the_collation(db, collation, call):
    if not db.run("SELECT true FROM pg_collation WHERE collname = %s", collation):
        pytest.skip(f"the server lacks the collation {collation}")
    call = call.format(f'(t || u) COLLATE "{collation}"')
    check_kernel(db, *tables_of(db, "texts", False), call, most_by_host=0)
    check_call(db, *tables_of(db, "texts", True), call)


@pytest.mark.parametrize(
    "call", ["strpos({}, 'A')", "replace({}, 'A', '')", "{} ILIKE 'A%'", "{} ~ 'A'"]
)
def test_searching_under_a_nondeterministic_collation(db, call):
    db.require_icu()
    db.run(
        "CREATE COLLATION IF NOT EXISTS caseless "
        "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    )
    table, heap = tables_of(db, "texts", False)
    query = (
        f'SELECT count(DISTINCT ({call.format("t COLLATE caseless")})::text COLLATE "C") FROM {{}}'
    )
    assert outcome(db, query, table) == outcome(db, query, heap)


def test_characters_are_those_of_the_databases_encoding():
    db = Database("SQL_ASCII")
    table = db.table(db.write(column("t", "string"), ["ää"]))
    assert db.run(f"SELECT max(length(t)) FROM {table} WHERE length(left(t, 3)) = 3") == [(4,)]
    db.close()


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"to_char(t, '{text}')"
            for text in ("", "DDth", "SSSS", "Y,YYY", "IDDD", "TMMon", "YYY")
        ),
        *("to_char(t, 'YYYY-MM-DDTHH24')", "to_char(z, 'TZ')", "to_char(t, '\\\"DD')"),
        *("z AT TIME ZONE 'MSK'", "date_trunc('century', t)", "date_part('second', t)"),
        "extract(epoch FROM n * interval '1 month')",
    ],
)
def test_forms_without_a_kernel_are_left_to_postgresql(db, call):
    scan, _ = check_call(db, *tables_of(db, "times", False), call)
    assert scan["Row by Row"]


def test_keys_of_numbers_that_do_not_all_fit(db):
    """Equal numbers are one group, whether a kernel or PostgreSQL computes them."""
    table, heap = tables_of(db, "numbers", True)
    for key in "w / nullif(d, 0)", "floor(w / 3)", "d / nullif(w, 0)", "f::numeric", "n", "w * w":
        query = f"SELECT trim_scale(key), n FROM (SELECT {key} AS key, count(*) AS n FROM {{}} GROUP BY 1) g ORDER BY 1"
        assert "Pushed Aggregates" in db.scan(query.replace("{}", table))
        assert str(outcome(db, query, table)) == str(outcome(db, query, heap))


def test_postgresql_computes_one_row_of_each_group_of_quotients(db, hours):
    query = f"SELECT floor(id::numeric / 7 / 100) * 1.5 AS key, count(*) FROM {hours} GROUP BY key"
    assert (
        db.scan(query, "ANALYZE, VERBOSE")["Values Computed Row by Row"] == len(db.run(query)) == 25
    )
