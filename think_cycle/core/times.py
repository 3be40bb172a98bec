"""Times are stored as UTC text of one width, so that they sort as text."""

from datetime import UTC, datetime


def timestamp(moment: datetime) -> str:
    """A moment without a zone is taken as local time."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> datetime:
    return datetime.now(UTC)
