"""Times as other servers saved them, read into our own form."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from think_cycle.core.times import timestamp

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _from_iso(text: str) -> str:
    try:
        return timestamp(datetime.fromisoformat(text))
    except (ValueError, OverflowError, OSError):
        raise ValueError("must be an ISO 8601 time") from None


def _from_epoch(milliseconds: float) -> str:
    try:
        return timestamp(_EPOCH + timedelta(milliseconds=milliseconds))
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be a time in milliseconds since 1970") from None


def epoch_milliseconds(at: str) -> int:
    return (datetime.fromisoformat(at) - _EPOCH) // timedelta(milliseconds=1)


IsoTime = Annotated[str, AfterValidator(_from_iso)]
EpochTime = Annotated[str, BeforeValidator(_from_epoch)]
