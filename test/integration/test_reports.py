"""Reporting shapes on enough rows to spill. test_report_differential.py has the rest."""

import pytest
from conftest import PARALLEL
from visit_table import MODES, ROWS, TINY, checked, create_visits, total


@pytest.fixture(scope="module", autouse=True)
def visits(db):
    create_visits(db)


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


@pytest.mark.parametrize("mode", [{}, {**PARALLEL, **TINY}], ids=["serial", "parallel"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT DISTINCT rank() OVER (ORDER BY page) FROM {}.visits",
        "SELECT rank() OVER (ORDER BY page) FROM {}.visits INTERSECT SELECT id FROM {}.visits",
        "SELECT n, count(*) FROM (SELECT rank() OVER (ORDER BY page) n FROM {}.visits) s GROUP BY n",
        """SELECT DISTINCT ON (n) n, id FROM (SELECT id, rank() OVER (ORDER BY page) n
            FROM {}.visits) s ORDER BY n, id""",
        """SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY page ORDER BY id) n, count(*)
        OVER () c FROM {}.visits) s WHERE n <= 1""",
        """SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY page ORDER BY id) n, rank()
        OVER (ORDER BY seconds) c FROM {}.visits) s WHERE n <= 1 AND c < 5000""",
        """SELECT g, n FROM generate_series(1,9) g LEFT JOIN (SELECT id, row_number() OVER
        (PARTITION BY page ORDER BY id) n FROM {}.visits) s ON id = g*400 WHERE n <= 2 OR n IS
        NULL""",
        """SELECT DISTINCT ON (page) page, id, sum(id) OVER (PARTITION BY page) FROM {}.visits
        ORDER BY page, id""",
        """SELECT DISTINCT ON (page) page, generate_series(1, id % 3), id FROM {}.visits ORDER BY
        page, id, 2""",
        """SELECT g, (SELECT sum(id) FROM (SELECT DISTINCT ON (page) id FROM {}.visits WHERE id > g
        * 999 ORDER BY page, id) s) FROM generate_series(1,20) g""",
        """SELECT page, grouping(page), count(*) FROM {}.visits WHERE id < 0 GROUP BY GROUPING SETS
        ((), (), (page))""",
        """SELECT page, count(*) FROM {}.visits GROUP BY ROLLUP (page) HAVING page IS NULL OR page
        = 'page 3'""",
    ],
)
def test_a_report_inside_another_query(db, query, mode):
    checked(db, query, mode)


def test_a_cursor_moves_backward_over_the_first_rows(db):
    cursor = """BEGIN; DECLARE c SCROLL CURSOR FOR SELECT DISTINCT ON (page) page, id FROM {}.visits
        ORDER BY 1, 2; MOVE 20 IN c; FETCH BACKWARD 5 FROM c"""
    answers = []
    for schema in "heap", "parquet":
        answers.append(db.run(cursor.format(schema)))
        db.run("COMMIT")
    assert answers[0] == answers[1] and len(answers[0]) == 5
