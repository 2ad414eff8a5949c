"""Times queries on a struct's fields beside the same queries on columns that name those fields."""

import statistics
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import create_table, data_directory, medians, session
from make_data import GROUP_ROWS, skewed

ROWS, OTHER_FIELDS = 5_000_000, 24
COLUMNS = """id bigint, ctx jsonb, props jsonb, tags text[],
    os text OPTIONS (column_name 'ctx.os'), city text OPTIONS (column_name 'ctx.geo.city'),
    build int OPTIONS (column_name 'ctx.build'), score float8 OPTIONS (column_name 'ctx.score'),
    visit bigint OPTIONS (column_name 'ctx.visit'), plan text OPTIONS (column_name 'props.plan')"""

# Each query, with what stands for {} on the jsonb column and on the flat one.
QUERIES = {
    "filter": ("SELECT count(*) FROM visits WHERE {}", "ctx->>'os' = 'os-3'", "os = 'os-3'"),
    "path": ("SELECT count(*) FROM visits WHERE {} = 'city-7'", "ctx #>> '{geo,city}'", "city"),
    "contains": (
        "SELECT count(*) FROM visits WHERE {}",
        """ctx @> '{"os": "os-1", "build": 17}'""",
        "os = 'os-1' AND build = 17",
    ),
    "look_up": ("SELECT id FROM visits WHERE {} = 777777", "(ctx->>'visit')::bigint", "visit"),
    "group": ("SELECT {}, count(*) FROM visits GROUP BY 1 ORDER BY 1", "ctx->>'os'", "os"),
    "group_number": ("SELECT {}, count(*) FROM visits GROUP BY 1 ORDER BY 1", "ctx->>'build'", "build::text"),
    "maximum": ("SELECT os, max({}) FROM visits GROUP BY 1 ORDER BY 1", "(ctx->>'score')::float8", "score"),
    "join": (
        "SELECT country, count(*) FROM visits JOIN cities ON name = {} GROUP BY 1 ORDER BY 1",
        "ctx #>> '{geo,city}'",
        "city",
    ),
    "top_n": ("SELECT id FROM visits ORDER BY {} DESC NULLS LAST LIMIT 10", "(ctx->>'score')::float8", "score"),
    "rows": ("SELECT length(string_agg({}, '')) FROM visits", "ctx->>'os'", "os"),
    "few_rows": ("SELECT id, {0} FROM visits WHERE {0} = 'city-4000' ORDER BY id", "ctx #>> '{geo,city}'", "city"),
    "map_key": ("SELECT {}, count(*) FROM visits GROUP BY 1 ORDER BY 1", "props->>'plan'", "plan"),
}  # fmt: skip


def write_visits(path: Path) -> None:
    rng = np.random.default_rng(1)

    def words(prefix: str, distinct: int, count: int = ROWS) -> pa.Array:
        return pa.array(f"{prefix}-{i}" for i in range(distinct)).take(skewed(rng, count, distinct))

    fields = {
        "os": words("os", 6),
        "geo": pa.StructArray.from_arrays(
            [words("city", 5000), words("zip", 50000)], ["city", "zip"]
        ),
        "build": rng.integers(0, 300, ROWS, np.int32),
        "score": rng.random(ROWS),
        "visit": np.arange(ROWS) // 3,
    } | {f"other{i}": words("other", 10 + 40 * i) for i in range(OTHER_FIELDS)}
    context = pa.StructArray.from_arrays(
        list(fields.values()), list(fields), mask=pa.array(rng.random(ROWS) < 0.02)
    )
    keys = pa.array(["source", "plan", "theme"]).take(np.arange(3 * ROWS) % 3)
    offsets = np.concatenate([[0], np.cumsum(rng.integers(0, 5, ROWS))]).astype(np.int32)
    table = {
        "id": np.arange(ROWS),
        "ctx": context,
        "props": pa.MapArray.from_arrays(
            np.arange(ROWS + 1, dtype=np.int32) * 3, keys, words("p", 9, 3 * ROWS)
        ),
        "tags": pa.ListArray.from_arrays(offsets, words("tag", 500, offsets[-1])),
    }
    pq.write_table(pa.table(table), path, row_group_size=GROUP_ROWS, write_page_index=True)


def main() -> None:
    path = data_directory() / "visits.parquet"
    if not path.exists():
        write_visits(path)
    conn = session(cores=2)
    create_table(conn, "visits", path, COLUMNS)
    conn.execute(
        "DROP TABLE IF EXISTS cities; CREATE TABLE cities AS "
        "SELECT 'city-' || n AS name, n % 50 AS country FROM generate_series(0, 4999) n; ANALYZE cities"
    )
    ratios = []
    for name, (query, *forms) in QUERIES.items():
        field, flat = (query.format(form) for form in forms)
        assert conn.execute(field).fetchall() == conn.execute(flat).fetchall(), name
        times = medians(
            {"field": partial(conn.execute, field), "flat": partial(conn.execute, flat)}, 7
        )
        ratios.append(times["field"] / times["flat"])
        print(
            f"{name}: {times['field']:.1f} ms, flat: {times['flat']:.1f} ms, ratio {ratios[-1]:.2f}"
        )
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
