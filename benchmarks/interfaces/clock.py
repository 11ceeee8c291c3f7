"""The sites' clock stands still, so that a site that is kept stays live."""

from datetime import UTC, datetime, timedelta

from stoveops.process.samples import to_ms

NOW = datetime(2026, 3, 14, 5, 50, tzinfo=UTC)  # late in a shift, when its pages are longest
YESTERDAY = datetime(2026, 3, 13, tzinfo=UTC)  # the day that is copied
COPIED = range(to_ms(YESTERDAY), to_ms(YESTERDAY + timedelta(days=1)))


def ago(**length: float) -> str:
    """For an address."""
    return f"{NOW - timedelta(**length):%Y-%m-%dT%H:%M}"


def day_ago(days: int) -> str:
    return ago(days=days)[:10]
