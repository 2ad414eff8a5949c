"""Random reporting queries and subqueries must give what heap tables alone give."""

import mixed_tables
import pytest
from random_reports import ReportGenerator

CALLS = ["percentile_cont", "percentile_disc", "mode", "array_agg", "string_agg", "DISTINCT ROW"]


@pytest.fixture(scope="module")
def reports(db):
    return ReportGenerator(mixed_tables.create_tables(db))


def features_of(node):
    """Yields what a node of a plan that ran shows of our fast paths."""
    if not node["Actual Loops"]:
        yield from ["inlined"] * node.get("Subplan Name", "").startswith("CTE")
        return
    kind, calls = node.get("Custom Plan Provider"), " ".join(node.get("Pushed Aggregates", []))
    children = [
        child
        for child in node.get("Plans", [])
        if child["Parent Relationship"] in ("child", "children")
    ]
    yield from (call for call in CALLS if call in calls)
    yield from (f"over {child['Node Type']}" for child in children if kind)
    shown = {
        "sets": "Grouping Sets" in node and "Pushed Aggregates" in node,
        "parallel": node["Parallel Aware"] and (kind or "Pushed Aggregates" in node),
        "spilled": node.get("Bytes Spilled"),
        "thinned": kind == "Parquet Top-N" and node["Rows Removed by Top-N"],
        "distinct": kind == "Parquet Aggregate" and not calls,
        "cut": node["Node Type"] == "Foreign Scan" and node.get("Rows Removed by Top-N"),
        "indexed": node.get("Index Look-Ups"),
        "remembered": node["Node Type"] == "Memoize" and node["Parent Relationship"] == "SubPlan",
        "grouped": "Pushed Aggregates" in node and "Group Key" in node,
        "not in": node.get("Join Type") == "Null-Aware Anti",
    }
    yield from (feature for feature, is_shown in shown.items() if is_shown)


@pytest.mark.parametrize(
    ("name", "count", "wanted"),
    [
        ("grouping_sets_query", 30, ["sets", "parallel", "spilled"]),
        ("held_values_query", 40, [*CALLS, "parallel"]),
        ("first_of_group_query", 40, ["thinned", "parallel"]),
        ("appended_query", 30, ["over Append", "over Subquery Scan", "parallel"]),
        ("set_operation_query", 10, ["distinct"]),
        ("partitions_query", 30, ["over Append", "cut", "parallel"]),
        ("correlated_query", 50, ["indexed", "remembered", "grouped"]),
        ("membership_query", 30, ["not in", "parallel"]),
        ("cte_query", 20, ["inlined"]),
    ],
)
def test_answers_are_those_of_heap_tables(db, reports, name, count, wanted):
    mixed_tables.check_queries(
        db, reports.joins, getattr(reports, name), features_of, count, wanted
    )
