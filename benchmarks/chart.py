"""Draws the figures that compare whole exchanges, as an SVG bar chart."""

from pathlib import Path

from benchmarks.figures import Figures

BARS = {
    "Batch orders/s, sqlite": "Oddsmith, batches of 100, SQLite",
    "Batch orders/s, postgresql": "Oddsmith, batches of 100, PostgreSQL",
    "WebSocket orders/s, pipelined": "Oddsmith, WebSocket, pipelined",
    "WebSocket orders/s, one in flight": "Oddsmith, WebSocket, one in flight",
    "HTTP orders/s, matching-engine": "matching-engine, HTTP",
    "HTTP orders/s, oddsmith": "Oddsmith, HTTP",
    "HTTP orders/s, textbook": "Textbook Celery, HTTP",
}
LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 270, 400, 30


def draw(figures: Figures, path: Path) -> None:
    rates = {label: figures.median(name) for name, label in BARS.items() if name in figures.rounds}
    parts = ['<text x="12" y="22" font-weight="bold">Orders a second</text>']
    for row, (label, rate) in enumerate(sorted(rates.items(), key=lambda bar: -bar[1]), 1):
        top, width = row * ROW_HEIGHT + 6, rate / max(rates.values()) * BAR_WIDTH
        colour = "#0f9d6e" if label.startswith("Oddsmith") else "#8a94a3"
        parts += [
            f'<text x="{LABEL_WIDTH - 10}" y="{top + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + width + 6:.0f}" y="{top + 15}">{rate:,.0f}</text>',
        ]
    size = f'width="{LABEL_WIDTH + BAR_WIDTH + 70}" height="{(len(rates) + 1) * ROW_HEIGHT + 10}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    path.write_text("\n".join([svg, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]))
