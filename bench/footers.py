"""Times the parse of a wide footer with the cache off, beside pyarrow's, and weighs the result."""

import subprocess
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from harness import data_directory, footer_cache_bytes, medians, session, value

PROJECT = Path(__file__).parents[1]
PARSE = "SELECT count(*) FROM parquet_column_chunks(%s, %s::text::text[])"
RUNS = 101


def main() -> None:
    subprocess.run(["make", "-s", "-C", PROJECT, "build/parse_footer"], check=True)
    path = str(data_directory() / "wide.parquet")
    total = pq.read_metadata(path).num_columns
    print("columns  pyarrow ms  parse ms  faster  function ms  faster  kept kB")
    for count in 10, 50, 100, 500, 1000, total:
        names = [f"f{i * total // count}" for i in range(count)]
        array = "{" + ",".join(names) + "}"
        with session() as conn:
            value(conn, PARSE, path, array)
            kept = footer_cache_bytes(conn)
            conn.execute("SET parquet_fdw.footer_cache_size = 0")
            times = medians(
                {
                    "pyarrow": partial(pq.read_metadata, path),
                    "function": partial(value, conn, PARSE, path, array),
                },
                RUNS,
            )
        parse = float(subprocess.check_output([PROJECT / "build/parse_footer", path, str(count)]))
        pyarrow, function = times["pyarrow"], times["function"]
        print(
            f"{count:7} {pyarrow:11.1f} {parse:9.2f} {pyarrow / parse:7.1f} {function:12.2f} {pyarrow / function:7.1f} {kept // 1024:8}"
        )
    with session() as conn:
        # pyarrow's turn leaves the CPU's caches as cold as they are for the calls above.
        times = medians(
            {
                "pyarrow": partial(pq.read_metadata, path),
                "call": partial(value, conn, PARSE, None, "{}"),
            },
            RUNS,
        )
    print(f"The same call with a NULL path, which reads no file: {times['call']:.2f} ms")


if __name__ == "__main__":
    main()
