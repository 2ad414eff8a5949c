"""The examples in the README and docs/, and the data that they expect."""

import datetime
import re
import subprocess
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


def shop_files():
    """A folder with an empty file, an added column, a changed type and one bad value."""
    files = {"shop/day=2024-03-02/part-1.parquet": b""}
    for day, kind in enumerate(["int32", "int32", "string"]):
        fields = [column("id", "int64"), column("item", "string"), column("quantity", kind)]
        rows = [
            {
                "id": i,
                "item": ["tea", "cocoa"][i % 2],
                "quantity": i % 5 + 1
                if kind == "int32"
                else "two"
                if i == 2417
                else str(i % 5 + 1),
                "coupon": None if i % 10 else "SPRING",
            }
            for i in range(day * 1000, day * 1000 + 1000)
        ]
        fields += [column("coupon", "string")] if day else []
        files[f"shop/day=2024-03-0{day + 1}/part-0.parquet"] = file_bytes(fields, rows, Layout())
    return files


def january_file():
    """A row for each quarter of an hour of January in UTC."""
    start = int(datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC).timestamp()) * 1000
    rows = [{"at": start + i * 900_000} for i in range(31 * 96)]
    return file_bytes([column("at", "utc_ms")], rows, Layout())


def words_of(output):
    """What psql shows, without its lines, frames and padding."""
    return " ".join(re.sub(r"(?m)^[-+]+$|^ *QUERY PLAN *$", "", output).split())


def check_in_psql(database, blocks):
    """Types the blocks into one session. In what a page shows, "..." stands for any text."""
    script = "".join(f"{statements}\\warn END OF BLOCK\n" for statements, _ in blocks)
    command = ["psql", "-X", "-q", "-P", "footer=off", database]
    output = subprocess.run(
        command,
        input=script,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=True,
    ).stdout
    *answers, _ = output.split("END OF BLOCK")
    for (statements, shown), answer in zip(blocks, answers, strict=True):
        if shown:
            pattern = ".*".join(re.escape(part.strip()) for part in words_of(shown).split("..."))
            assert re.fullmatch(pattern, words_of(answer)), statements + answer
        else:
            assert not re.search("ERROR|WARNING", answer), statements + answer
