"""Draws each query's time, as a share of a peer's, as an SVG chart on a logarithmic scale."""

import math
from html import escape

LEFT, DECADE, ROW, TOP = 200, 105, 19, 58
LOWEST, HIGHEST = -3, 2
FASTER, SLOWER, INK, GRID = "#2a7ab0", "#d9792b", "#222222", "#dddddd"


def place_of(ratio: float) -> float:
    return LEFT + (min(max(math.log10(ratio), LOWEST), HIGHEST) - LOWEST) * DECADE


def label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def draw_chart(ratios: dict[str, float], peer: str) -> str:
    width, height = place_of(10**HIGHEST) + 30, TOP + ROW * len(ratios) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(
            width / 2,
            20,
            f"parquet_fdw's time as a share of {peer}'s. Left of 1 is faster.",
            "middle",
        ),
    ]
    for power in range(LOWEST, HIGHEST + 1):
        x = place_of(10**power)
        parts.append(
            f'<path d="M{x:.0f} {TOP - 6}V{height - 6}" stroke="{GRID if power else INK}"/>'
        )
        parts.append(label(x, TOP - 12, f"{10**power:g}", "middle"))
    for row, (name, ratio) in enumerate(ratios.items()):
        y, (start, end) = TOP + ROW * row, sorted([place_of(ratio), place_of(1)])
        colour = FASTER if ratio < 1 else SLOWER
        parts.append(
            f'<rect x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="{ROW - 5}" fill="{colour}"/>'
        )
        parts.append(label(10, y + 11, name, "start"))
        x, anchor = (start - 5, "end") if ratio < 1 else (end + 5, "start")
        parts.append(label(x, y + 11, f"{ratio:.2g}", anchor))
    return "\n".join([*parts, "</svg>\n"])
