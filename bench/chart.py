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


def heading(width: float, height: float, title: str) -> list[str]:
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(width / 2, 20, title, "middle"),
    ]


def draw_suite(ratios: dict[str, float]) -> str:
    """Draws a column for each query, fastest first, so that a hundred fit on a page."""
    width, level, doubling, left = 960, 130, 40, 50
    step = (width - left - 10) / len(ratios)
    title = "parquet_fdw's time as a share of DuckDB's. Below 1 is faster."
    parts = heading(width, level + 4 * doubling + 40, title)
    for power in range(-4, 3):
        y = level - power * doubling
        parts.append(f'<path d="M{left} {y}H{width - 10}" stroke="{GRID if power else INK}"/>')
        parts.append(label(left - 6, y + 4, f"{2**power:.2g}", "end"))
    for column, name in enumerate(sorted(ratios, key=ratios.__getitem__)):
        x, rise = left + column * step, min(max(math.log2(ratios[name]), -4), 2.5) * doubling
        parts.append(
            f'<rect x="{x:.1f}" y="{level - max(rise, 0):.1f}" width="{step * 0.8:.1f}" '
            f'height="{abs(rise):.1f}" fill="{FASTER if rise < 0 else SLOWER}"/>'
        )
        turn = f"translate({x + step * 0.4 + 3:.0f} {level + 4 * doubling + 6}) rotate(-90)"
        text = label(0, 0, name.split("/")[-1], "end")
        parts.append(f'<g font-size="9" transform="{turn}">{text}</g>')
    return "\n".join([*parts, "</svg>\n"])


def draw_chart(ratios: dict[str, float], peer: str) -> str:
    width, height = place_of(10**HIGHEST) + 30, TOP + ROW * len(ratios) + 10
    title = f"parquet_fdw's time as a share of {peer}'s. Left of 1 is faster."
    parts = heading(width, height, title)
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
