"""Reporting shapes and subqueries on enough rows to spill. test_report_differential.py has the rest."""

import page_encodings as enc
import pytest
from conftest import PARALLEL
from parquet_schema import column, decimal

ROWS = 80_000
TINY = {"work_mem": "64kB", "hash_mem_multiplier": 1}
MODES = pytest.mark.parametrize(
    "mode", [{}, TINY, {**PARALLEL, **TINY}], ids=["roomy", "tiny", "parallel"]
)


@pytest.fixture(scope="module", autouse=True)
def visits(db):
    """The table "visits" in the schemas "parquet" and "heap". Only visit 777 lasts no time."""
    rows = [
        {
            "id": i,
            "visitor": i * 7919 % 30_011,
            "seconds": abs(i - 777) % 5000 or (i != 777),
            "page": f"page {i * 31 % 1009}",
            "cents": None if i % 50 == 0 else i * 104_729 % 1_000_003,
        }
        for i in range(ROWS)
    ]
    fields = [column(name, "int32") for name in ("id", "visitor", "seconds")]
    fields += [column("page", "string"), decimal("cents", enc.INT64, 12, 2)]
    db.run(f"""CREATE SCHEMA parquet; CREATE SCHEMA heap; SET jit = off;
        ALTER TABLE {db.table(db.write(fields, rows, "visits.parquet", group_rows=10_000))} RENAME TO visits;
        ALTER TABLE visits SET SCHEMA parquet; CREATE TABLE heap.visits AS TABLE parquet.visits;
        CREATE INDEX ON heap.visits (visitor); CREATE INDEX ON heap.visits (id); ANALYZE heap.visits""")


def checked(db, query, mode=None):
    """Compares the answer with the heap table's, and returns the nodes of our plan."""
    digest = f"SELECT count(*), sum(hashtext(r::text)) FROM ({query}) r"
    with db.settings({"work_mem": "64MB"}):
        expected = db.run(digest.replace("{}", "heap"))
    with db.settings(mode or {}):
        assert db.run(digest.replace("{}", "parquet")) == expected
        return db.nodes(query.replace("{}", "parquet"), "ANALYZE, TIMING OFF")


def total(nodes, field):
    return sum(node.get(field, 0) for node in nodes)


@MODES
@pytest.mark.parametrize(
    "query",
    [
        "SELECT page, visitor, sum(cents), count(DISTINCT seconds) FROM {}.visits GROUP BY CUBE (1, 2)",
        # One group has more values than are picked from in memory, and most of the second's are equal.
        """SELECT percentile_cont(ARRAY[0, 0.37, 0.5, 1]) WITHIN GROUP (ORDER BY cents::float8 / 7),
            percentile_cont(ARRAY[0.5, 0.75, 0.9]) WITHIN GROUP (ORDER BY greatest(id, 59999) DESC),
            percentile_disc(0.9) WITHIN GROUP (ORDER BY cents) FROM {}.visits""",
        """SELECT visitor, percentile_disc(0.5) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY page),
            array_agg(DISTINCT cents) FROM {}.visits GROUP BY ROLLUP (1)""",
        "SELECT id, visitor, count(*), min(page) FROM {}.visits GROUP BY 1, 2",
        "SELECT count(DISTINCT (visitor, page)) FROM {}.visits",
    ],
)
def test_a_grouping_spills(db, query, mode):
    nodes = checked(db, query, mode or {"work_mem": "256MB"})
    assert any("Pushed Aggregates" in node for node in nodes)
    assert (total(nodes, "Bytes Spilled") > 0) == bool(mode)


@MODES
@pytest.mark.parametrize(
    "query",
    [
        "SELECT DISTINCT ON (visitor) * FROM {}.visits ORDER BY visitor, id DESC",
        """SELECT * FROM (SELECT *, dense_rank() OVER (PARTITION BY page ORDER BY seconds / 500) n
            FROM {}.visits) w WHERE n <= 2""",
        # Most rows of the one group tie, and there is no use in spilling those.
        "SELECT * FROM (SELECT *, rank() OVER (ORDER BY id / 60000) n FROM {}.visits) w WHERE n = 1",
        """SELECT visitor, n FROM (SELECT visitor, row_number() OVER (PARTITION BY visitor) n
            FROM {}.visits) w WHERE n = 1""",
    ],
)
def test_the_first_rows_of_each_group_are_found_within_memory(db, query, mode):
    nodes = checked(db, query, mode)
    (top,) = [node for node in nodes if node.get("Custom Plan Provider") == "Parquet Top-N"]
    assert top["Rows Removed by Top-N"] > 0
    if mode == TINY:
        assert (top["Bytes Spilled"] > 0) == ("60000" not in query)


def test_another_function_of_the_window_sees_every_row(db):
    numbered = "SELECT id, row_number() OVER w n, lead(id, 3) OVER w FROM {}.visits WINDOW w AS (PARTITION BY page ORDER BY id)"
    nodes = checked(db, f"SELECT * FROM ({numbered}) w WHERE n <= 2")
    assert not total(nodes, "Rows Removed by Top-N")


def test_a_percentile_out_of_range_fails_as_on_a_heap_table(db):
    query = "SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY id) FROM {}.visits WHERE id < 0"
    assert db.error(query.format("parquet")) == db.error(query.format("heap"))


def test_sums_that_differ_by_a_constant_still_overflow(db):
    calls = ", ".join(f"sum(id + {shift})" for shift in (0, 1, 2**31 - ROWS, 2))
    checked(db, f"SELECT {calls} FROM {{}}.visits")
    assert (
        db.error(f"SELECT {calls}, sum(id + {2**31 - ROWS + 1}) FROM parquet.visits")[0] == "22003"
    )


def test_min_and_max_skip_the_row_groups_that_only_tie(db):
    scan = db.scan("SELECT min(seconds), max(seconds) FROM parquet.visits")
    assert scan["Row Groups Pruned"] == 7


@pytest.mark.parametrize(
    ("ending", "rows"), [("LIMIT 5", 5), ("FETCH FIRST 5 ROWS WITH TIES", ROWS)]
)
def test_groups_that_tie_are_kept_only_when_asked_for(db, ending, rows):
    query = f"SELECT id FROM parquet.visits GROUP BY id ORDER BY count(*) DESC {ending}"
    with db.settings({"max_parallel_workers_per_gather": 0}):
        assert len(db.run(query)) == db.scan(query)["Actual Rows"] == rows


# Visit 777 belongs to visitor 808, for whom no outer row asks.
OUTER = "generate_series(1000, 4000) o(visitor)"
SUBQUERIES = [
    f"SELECT (SELECT sum(60 / seconds) FROM {{}}.visits v WHERE v.visitor = o.visitor) FROM {OUTER}",
    f"""SELECT * FROM {OUTER} WHERE visitor < 1010 OR EXISTS (
        SELECT FROM {{}}.visits v WHERE v.visitor = o.visitor AND 6000000 / seconds > o.visitor)""",
    f"""SELECT * FROM {OUTER}, LATERAL (SELECT page, cents FROM {{}}.visits v
        WHERE v.visitor = o.visitor AND 1 / seconds >= 0 ORDER BY id DESC LIMIT 1) latest""",
]


@pytest.mark.parametrize("mode", [{"work_mem": "64MB"}, TINY], ids=["roomy", "tiny"])
@pytest.mark.parametrize("query", SUBQUERIES)
def test_a_correlated_subquery_reads_the_file_a_few_times(db, query, mode):
    assert db.value("SELECT visitor FROM heap.visits WHERE seconds = 0") < 1000
    nodes = checked(db, query, mode)
    assert total(nodes, "Index Look-Ups") > 2900 and total(nodes, "Row Groups Total") < 100
    assert (total(nodes, "Index Bytes Spilled") > 0) == (mode == TINY)


def test_the_error_of_a_row_that_is_asked_for_surfaces(db):
    query = SUBQUERIES[0].replace("1000, 4000", "4000, 0, -1")
    assert db.error(query.format("parquet"))[0] == "22012"


@pytest.mark.parametrize(("declared", "has_index"), [("int", True), ("smallint", False)])
def test_a_value_that_does_not_fit_ends_the_index_but_not_the_query(db, declared, has_index):
    path = db.write(
        [column("key", "int32"), column("n", "int32")],
        [{"key": i, "n": i * 100} for i in range(999)],
    )
    inner = f"SELECT n FROM {db.table(path, f'key int, n {declared}')} WHERE key = o"
    query = f"SELECT sum(({inner})) FROM generate_series(1, 40) o"
    assert db.value(query) == 100 * sum(range(1, 41))
    assert (total(db.nodes(query), "Index Look-Ups") > 0) == has_index


def test_a_few_look_ups_build_no_index(db):
    nodes = checked(
        db, "SELECT (SELECT page FROM {}.visits WHERE id = o) FROM generate_series(1, 5) o"
    )
    assert not total(nodes, "Rows Indexed")


def test_a_result_is_computed_once_for_each_value(db):
    inner = "SELECT avg(100 / (seconds + 1)) FROM {}.visits v WHERE v.id / 20000 = o"
    nodes = checked(
        db, f"SELECT ({inner}) FROM (SELECT i % 4 o FROM generate_series(1, 40) i OFFSET 0) s"
    )
    assert [node["Actual Loops"] for node in nodes if node["Node Type"] == "Foreign Scan"] == [4]


ABOVE_AVERAGE = """SELECT id FROM {}.visits o WHERE id BETWEEN 5000 AND 5100
    AND seconds > (SELECT avg(seconds) FROM {}.visits v WHERE v.visitor = o.visitor)"""


def has_subplan(nodes):
    return any(node.get("Parent Relationship") == "SubPlan" for node in nodes)


def test_a_correlated_aggregate_becomes_a_join_in_a_connections_first_query(db):
    db.connection.close()
    db.connection = db.connect()
    nodes = db.nodes(ABOVE_AVERAGE.replace("{}", "parquet"))
    (groups,) = [node for node in nodes if "Pushed Aggregates" in node]
    assert not has_subplan(nodes) and groups["Actual Rows"] < 1000
    db.run("SET jit = off")
    checked(db, ABOVE_AVERAGE)


@pytest.mark.parametrize(
    "change",
    [
        ("avg(seconds)", "avg(60 / seconds)"),
        ("avg(seconds)", "count(*) FILTER (WHERE id < 0)"),
        ("v.visitor = o.visitor", "v.visitor = o.visitor AND 60 / seconds >= 0"),
    ],
)
def test_it_stays_a_subquery_if_it_can_fail_or_passes_without_rows(db, change):
    assert has_subplan(checked(db, ABOVE_AVERAGE.replace(*change)))


def test_the_setting_leaves_subqueries_to_postgresql(db):
    nodes = checked(db, ABOVE_AVERAGE, {"parquet_fdw.enable_subquery_rewrite": "off"})
    assert has_subplan(nodes) and not total(nodes, "Index Look-Ups")


@MODES
@pytest.mark.parametrize("members", ["id > 9", "cents > 0", "id < 0"])
def test_not_in_is_a_join_that_spills(db, mode, members):
    query = f"SELECT id FROM {{}}.visits WHERE cents NOT IN (SELECT cents + 1 FROM {{}}.visits WHERE {members})"
    (join,) = [node for node in checked(db, query, mode) if "Join Type" in node]
    assert join["Join Type"] == "Null-Aware Anti"
    assert (join["Bytes Spilled"] > 0) == (bool(mode) and members != "id < 0")


@pytest.mark.parametrize("members", ["id > 9", "cents > 0"])
def test_in_under_or_looks_each_value_up_when_the_members_do_not_fit(db, members):
    test = f"(id = 7 OR cents IN (SELECT cents + 1 FROM {{}}.visits WHERE {members}))"
    for qual in test, f"NOT {test}":
        nodes = checked(
            db, f"SELECT id FROM {{}}.visits WHERE id < 3000 AND (id = 9 OR {qual})", TINY
        )
        assert total(nodes, "Index Look-Ups") > 2000


@pytest.mark.parametrize(
    ("definition", "is_inlined"),
    [
        ("(SELECT id, page FROM {}.visits)", True),
        ("MATERIALIZED (SELECT id, page FROM {}.visits)", False),
        ("(SELECT id, page FROM {}.visits WHERE random() < 2)", False),
        ("(SELECT id, page FROM {}.visits LIMIT 99999)", False),
        ("(SELECT id, sum(seconds::float8)::text page FROM {}.visits GROUP BY 1)", False),
    ],
)
def test_a_cte_is_inlined_only_if_it_would_give_the_same_rows(db, definition, is_inlined):
    nodes = checked(
        db, f"WITH c AS {definition} SELECT * FROM c a, c b WHERE a.id = 5 AND b.id = 70000"
    )
    assert any(node["Node Type"] == "CTE Scan" for node in nodes) != is_inlined


def test_a_qual_on_a_cte_does_not_run_before_the_ctes_own(db):
    cte = "SELECT id, 60 / seconds rate FROM {}.visits WHERE seconds::text::numeric ^ 2 > 0"
    checked(
        db,
        f"WITH c AS ({cte}) SELECT * FROM c a JOIN c b USING (id) WHERE a.rate = 60 AND a.id < 900",
    )
