"""Tables of awkward values in the schema "parquet", with copies in "heap", and a check of both."""

import random
from collections import Counter

import awkward_data as data
from conftest import PARALLEL, SEED
from heap_oracle import Query, compare, is_error, outcome
from random_joins import COLUMNS, JoinGenerator
from random_queries import Generator

DEFINITIONS, FIELDS = data.definitions_of(COLUMNS), data.fields_of(COLUMNS)
TINY = {"work_mem": "64kB", "hash_mem_multiplier": 1}
MODES = [
    TINY,
    PARALLEL,
    {**PARALLEL, **TINY},
    {**PARALLEL, "parallel_leader_participation": "off"},
    {**PARALLEL, **TINY, "max_parallel_workers": 0},
    {"parquet_fdw.enable_simd": "off", "parquet_fdw.enable_pruning": "off"},
]


def add_table(db, name, rows, layout):
    data.load_heap(db, f"heap.{name}", rows, COLUMNS)
    db.run(
        f"CREATE FOREIGN TABLE parquet.{name} ({DEFINITIONS}) SERVER parquet OPTIONS (filename %s)",
        db.write(FIELDS, rows, **data.LAYOUTS[layout]),
    )


def add_partitioned_table(db, name, rows):
    """The newest rows are in a heap partition."""
    data.load_heap(db, f"heap.{name}", rows, COLUMNS)
    db.run(f"""CREATE TABLE parquet.{name} ({DEFINITIONS}) PARTITION BY RANGE (id);
        CREATE TABLE hot PARTITION OF parquet.{name} FOR VALUES FROM (2000) TO (MAXVALUE);
        INSERT INTO hot SELECT * FROM heap.{name} WHERE id >= 2000""")
    for first, layout in (0, "delta"), (1000, "plain"):
        db.run(
            f"""CREATE FOREIGN TABLE cold{first} PARTITION OF parquet.{name}
            FOR VALUES FROM ({first}) TO ({first + 1000}) SERVER parquet OPTIONS (filename %s)""",
            db.write(
                FIELDS, [r for r in rows if 0 <= r["id"] - first < 1000], **data.LAYOUTS[layout]
            ),
        )


def create_tables(db):
    """Returns a JoinGenerator over them."""
    rng = random.Random(SEED)
    caseless = "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    db.run(f"""CREATE COLLATION caseless {caseless if db.has_icu else 'FROM "C"'};
        CREATE SCHEMA heap; CREATE SCHEMA parquet; SET jit = off""")
    rows, others = (data.make_rows(f"{SEED} {i}", columns=COLUMNS) for i in range(2))
    add_table(db, "large", rows, "plain")
    add_table(db, "coded", others[::2], "dictionary")
    add_table(db, "shuffled", rng.sample(rows, 500), "fallback")
    add_table(db, "few", rng.sample(others, 30), "delta")
    add_table(db, "empty", [], "plain")
    add_partitioned_table(db, "parted", others[::3])
    db.run("ANALYZE heap.large, heap.coded, heap.shuffled, heap.few, heap.empty, heap.parted")
    tables = [*["large", "coded", "shuffled"] * 4, *["few", "parted"] * 2, "empty"]
    return JoinGenerator(db, tables, Generator(db, "heap.large"))


def check_queries(db, joins, make_query, features_of, count, wanted):
    """
    Goes on past `count` queries if a wanted feature has not run yet, but not for ever. Returns how
    many queries had each feature that `features_of` yields for a node of their plans.
    """
    joins.rng.seed(f"{SEED} {make_query.__name__}")
    seen = Counter()
    for done in range(10 * count):
        if done >= count and all(seen[feature] for feature in wanted):
            break
        with db.settings({"timezone": joins.pick("UTC", "America/New_York")}):
            text, mode = make_query(), joins.pick(*MODES)
            refusal = outcome(db, text, "heap")
            if is_error(refusal):
                assert not refusal.startswith("42"), text
                continue
            compare(db, Query(text), "parquet", "heap", [{}, mode])
            with db.settings(mode):
                nodes = db.nodes(text.replace("{}", "parquet"), "ANALYZE, TIMING OFF")
        seen.update({feature for node in nodes for feature in features_of(node)})
    assert all(seen[feature] for feature in wanted), seen
    return seen
