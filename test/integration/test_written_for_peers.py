"""pyarrow, DuckDB and Polars find our values in what we write, also when they skip by its statistics."""

import json
import random
import struct
import subprocess
from datetime import datetime, time
from pathlib import Path

import pytest
from conftest import SEED
from manual import PROJECT
from random_tables import SCALARS, random_table
from writing import export, new_directory

pytestmark = pytest.mark.version_independent

KINDS = [
    *("boolean", "smallint", "integer", "bigint", "real", "double precision", "text", "bytea"),
    *("numeric(4,0)", "numeric(12,2)", "numeric(19,4)", "date", "time", "timestamp", "timestamptz"),
    *("numeric(38,10)", "uuid"),
]
ROWS = 22_000


def same(found, wanted):
    """`wanted` is from to_json(), with its numbers as text."""
    if isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(same(found[k], wanted[k]) for k in wanted)
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(same, found, wanted))
    if wanted is None or isinstance(wanted, bool) or found is None:
        return found == (wanted if wanted is None else str(wanted))
    if found in (wanted, wanted.removeprefix("\\x"), wanted.replace("-", "")):
        return True
    if ":" in wanted:
        kind = datetime if "T" in wanted else time
        return kind.fromisoformat(found) == kind.fromisoformat(wanted.removesuffix("+00:00"))
    # A float is printed in several ways, and a real is widened.
    return float(found) in (
        float(wanted),
        struct.unpack("f", struct.pack("f", float(wanted)))[0],
    ) and (len(wanted) < 21)


@pytest.fixture(scope="module")
def questions(db):
    """Each question for read_by_peers.py, with its answer."""
    rng, out, result = random.Random(SEED), new_directory(db), []
    values = [
        f"CASE WHEN r % 9 > 0 THEN ({SCALARS[kind][0]})::{kind} END AS c{i}"
        for i, kind in enumerate(KINDS)
    ]
    db.run(f"""CREATE TABLE flat AS SELECT id, {", ".join(values)}, repeat('é', 40) || (r / 50) AS long
        FROM generate_series(1, {ROWS}) id, LATERAL (SELECT id::bigint / 3 AS r) s""")
    for table, codec in (
        ("flat", "snappy"),
        *((random_table(db, rng, 500, KINDS, False)[0], c) for c in ("zstd", "gzip")),
    ):
        path = str(out / f"{table}.parquet")
        export(
            db,
            f"TABLE {table} ORDER BY id",
            path,
            compression=codec,
            row_group_size=21_000,
            bloom_filter="id, c2, c6",
        )
        rows = db.value(f"SELECT json_agg(t ORDER BY id)::text FROM {table} t")
        result.append(([path, None, None, None], json.loads(rows, parse_float=str, parse_int=str)))
    for column in [*(f"c{i}" for i in range(len(KINDS) - 1)), "long"]:
        for sign in "=", rng.choice(["<", ">="]):
            row = 27 * rng.randrange(ROWS // 27) + 3
            ids = db.column(
                f"SELECT id FROM flat WHERE {column} {sign} (SELECT {column} FROM flat WHERE id = {row}) ORDER BY id"
            )
            result.append(([str(out / "flat.parquet"), column, sign, row], ids))
    return result


def python_with(reader):
    if reader != "polars":
        return [PROJECT / "scripts/python-tools", "python"]
    install = [PROJECT / "scripts/conda-environment", "polars", "python=3.12", "polars"]
    return [
        f"{subprocess.run(install, stdout=subprocess.PIPE, text=True).stdout.strip()}/bin/python",
        "-I",
    ]


@pytest.mark.parametrize("reader", ["pyarrow", "duckdb", "polars"])
def test_other_readers_find_the_same_rows(questions, reader):
    python = python_with(reader)
    if python[0] == "/bin/python" or subprocess.run([*python, "-c", f"import {reader}"]).returncode:
        pytest.skip(f"{reader} could not be installed")
    # Polars 1.44 finds no time in microseconds by a filter, in pyarrow's files either.
    if reader == "polars":
        questions = [pair for pair in questions if pair[0][1] != f"c{KINDS.index('time')}"]
    asked = json.dumps([question for question, _ in questions])
    script = Path(__file__).with_name("read_by_peers.py")
    answers = json.loads(subprocess.check_output([*python, script, reader], input=asked, text=True))
    for (question, wanted), found in zip(questions, answers, strict=True):
        assert len(found) == len(wanted), question
        for a, b in zip(found, wanted, strict=True):
            assert a == b if question[1] else same(a, b), (question, a, b)
