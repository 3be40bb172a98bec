"""Which HTTP requests get in: by the names they use, and by how often they come."""

import time
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from urllib.parse import urlsplit

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def host_name(authority: str) -> str | None:
    """The name in HOST or HOST:PORT, in lower case and without brackets."""
    try:
        parts = urlsplit(f"//{authority}")
        _ = parts.port  # Reading it checks it.
    except ValueError:
        return None
    return parts.hostname if parts.netloc == authority and "@" not in authority else None


@dataclass(frozen=True)
class Names:
    """Keeps web pages out: one whose domain was pointed at this server still sends its own Host and Origin."""

    hosts: Collection[str] = ()
    origins: Collection[str] = ()

    def accepts_host(self, host: str, local_address: str) -> bool:
        """`local_address` is where the connection arrived, which on a wildcard bind is known only then."""
        return host_name(host) in (*_LOOPBACK_NAMES, local_address.removeprefix("::ffff:"), *self.hosts)

    def accepts_origin(self, origin: str, accepted_host: str) -> bool:
        host = accepted_host.lower()
        return origin.lower() in (f"http://{host}", f"https://{host}", *self.origins)


class RateLimit:
    """A token bucket for each caller, which holds a minute's worth."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def wait(self, caller: Hashable) -> float:
        """Count a request and give 0, or give the seconds until this caller may make one."""
        now, per_second = self._clock(), self.per_minute / 60
        level, then = self._buckets.get(caller, (self.per_minute, now))
        level = min(self.per_minute, level + (now - then) * per_second)
        if level < 1:
            return (1 - level) / per_second
        self._buckets[caller] = (level - 1, now)
        return 0
