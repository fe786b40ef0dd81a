"""Draws the seconds of each crawler on each site as an SVG bar chart that reads on a light or a dark page."""

from collections.abc import Mapping
from html import escape

WIDTH, LABELS, NOTES = 760, 190, 190
BAR, GAP, TOP = 18, 14, 34
OURS, THEIRS, TEXT = "#1f9d8b", "#9aa4b0", "#768390"


def chart(seconds: Mapping[str, Mapping[str, float]]) -> str:
    """By site, then by crawler, ours first. Each site has a scale of its own."""
    shapes = [_text(0, 16, "Seconds for a whole crawl; shorter is better. Each site has its own scale.")]
    y = TOP
    for site, crawlers in seconds.items():
        ours, longest = next(iter(crawlers.values())), max(crawlers.values())
        shapes.append(_text(0, y + BAR * len(crawlers) // 2 + 4, site))
        for place, (name, taken) in enumerate(crawlers.items()):
            length = round(taken / longest * (WIDTH - LABELS - NOTES))
            colour, ratio = (THEIRS, f" ({taken / ours:.1f}×)") if place else (OURS, "")
            shapes.append(f'<rect x="{LABELS}" y="{y}" width="{length}" height="{BAR - 3}" rx="2" fill="{colour}"/>')
            shapes.append(_text(LABELS + length + 8, y + BAR - 6, f"{name} {taken:.1f} s{ratio}"))
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{TEXT}">'
    return "\n".join([head, *shapes, "</svg>\n"])


def _text(x: int, y: int, words: str) -> str:
    return f'<text x="{x}" y="{y}">{escape(words)}</text>'
