"""The private memory of a backend that scans a tenth of the events, and all of them."""

from harness import create_table, data_directory, peak_private_mb, session


def main() -> None:
    for label, qual in ("a tenth", "id <= 1000000"), ("all", "true"):
        with session(cores=1) as conn:
            create_table(conn, "events", data_directory() / "events.parquet")
            peak = peak_private_mb(
                conn, f"EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM events WHERE {qual}"
            )
        print(f"{label} of the rows: {peak:.0f} MB private")


if __name__ == "__main__":
    main()
