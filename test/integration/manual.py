"""The examples in the README and docs/, and the data that they expect."""

import re
from pathlib import Path

from page_encodings import INT32
from parquet_schema import column, decimal, group, list_of, listed, map_of, mapped
from parquet_writer import Layout, file_bytes

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SALES = [
    (year, ["DE", "FR", "JP"][i % 3], 37 * (i + year) % 5000)
    for year in range(2020, 2026)
    for i in range(300)
]


def examples(page, replacements):
    """Each SQL block, with the block that shows its output if one follows."""
    text = page.read_text()
    for old, new in replacements.items():
        text = text.replace(old, new)
    return re.findall(r"```sql\n(.*?)```(?:\n\n```\n(.*?)```)?", text, re.DOTALL)


def sales_files():
    fields = [column("country", "string"), decimal("amount", INT32, 9, 2)]
    return {
        f"sales/year={year}/part.parquet": file_bytes(
            fields,
            [{"country": c, "amount": cents} for y, c, cents in SALES if y == year],
            Layout(),
        )
        for year in range(2020, 2026)
    }


def clicks_file():
    fields = [
        column("id", "int64"),
        column("ts", "timestamp_us"),
        group(
            "ctx",
            column("os", "string"),
            column("build", "int32"),
            group("geo", column("city", "string")),
        ),
        map_of("props", column("value", "string")),
        list_of("tags", column("element", "string")),
        list_of("items", group("element", column("sku", "string"))),
    ]
    row = {
        "id": 1,
        "ts": 1_711_900_000_000_000,
        "ctx": {"os": "linux", "build": 18, "geo": {"city": "Oslo"}},
        "props": mapped([("plan", "free")]),
        "tags": listed(["new"]),
        "items": listed([{"sku": "a"}]),
    }
    return file_bytes(fields, [row], Layout())
