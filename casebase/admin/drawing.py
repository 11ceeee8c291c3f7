"""A case's curves as inline SVG, which needs no script and is light enough for a list."""

from collections.abc import Mapping, Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext

DASHES = ("none", "6 3", "2 3")


def sparkline(curve: Sequence[float]) -> SafeString:
    points = _points(curve, len(curve), min(curve), max(curve), 90, 18)
    return format_html(
        '<span class="nowrap"><svg width="90" height="20" aria-hidden="true">'
        '<polyline points="{}" fill="none" stroke="currentColor"/></svg> {}–{} °C</span>',
        points,
        round(max(curve)),
        round(min(curve)),
    )


def chart(curves: Mapping[str, Sequence[float]]) -> SafeString:
    """Up to three curves with a point a minute, by label."""
    width, height = 560, 200
    length = max(map(len, curves.values()))
    low, high = min(map(min, curves.values())), max(map(max, curves.values()))
    lines = format_html_join(
        "",
        '<polyline points="{0}" fill="none" stroke="currentColor" stroke-dasharray="{1}"/>'
        '<path d="M580 {2}h24" stroke="currentColor" stroke-dasharray="{1}"/>'
        '<text x="610" y="{2}" dy="4">{3}</text>',
        (
            (_points(curve, length, low, high, width, height), dashes, 20 * rank + 10, label)
            for rank, ((label, curve), dashes) in enumerate(
                zip(curves.items(), DASHES, strict=False)
            )
        ),
    )
    return format_html(
        '<svg viewBox="-60 -10 800 240" width="800" role="img" fill="currentColor">'
        "<title>{}</title>"
        '<path d="M0 0V200H560" fill="none" stroke="currentColor" opacity="0.3"/>{}'
        '<text x="-6" y="5" text-anchor="end">{} °C</text>'
        '<text x="-6" y="200" text-anchor="end">{} °C</text>'
        '<text y="220">0</text><text x="560" y="220" text-anchor="end">{} {}</text></svg>',
        ", ".join(map(str, curves)),
        lines,
        round(high),
        round(low),
        length - 1,
        gettext("min"),
    )


def _points(
    curve: Sequence[float], length: int, low: float, high: float, width: int, height: int
) -> str:
    across, down = width / max(length - 1, 1), height / max(high - low, 10)  # noise stays flat
    return " ".join(
        f"{i * across:.1f},{height - (t - low) * down:.1f}" for i, t in enumerate(curve)
    )
