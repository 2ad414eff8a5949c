"""Random join trees over any mix of tables must give what heap tables alone give."""

import mixed_tables
import pytest


@pytest.fixture(scope="module")
def joins(db):
    return mixed_tables.create_tables(db)


def features_of(node):
    """Yields what a node of a plan that ran shows of our joins."""
    if node.get("Rows Removed by Run-Time Filter"):
        yield "filtered"
    if node.get("Custom Plan Provider") == "Parquet Aggregate":
        yield "aggregated"
    if node.get("Custom Plan Provider") != "Parquet Join" or not node["Actual Loops"]:
        return
    yield from ("joined", node["Join Type"])
    flags = {"parallel": "Parallel Aware", "spilled": "Bytes Spilled", "cut": "Top-N Key"}
    yield from (feature for feature, field in flags.items() if node.get(field))


def check_queries(db, joins, make_query, count, wanted):
    seen = mixed_tables.check_queries(db, joins, make_query, features_of, count, wanted)
    assert seen["joined"] > count / 2, seen


def test_rows(db, joins):
    types = ["Inner", "Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti"]
    check_queries(db, joins, joins.rows_query, 120, [*types, "parallel", "spilled", "filtered"])


def test_groups(db, joins):
    check_queries(db, joins, joins.groups_query, 50, ["aggregated", "parallel", "spilled"])


def test_top_rows(db, joins):
    check_queries(db, joins, joins.top_query, 30, ["cut"])


def test_rescans(db, joins):
    check_queries(db, joins, joins.rescanned_query, 25, ["filtered"])
