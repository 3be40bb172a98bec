"""The console script. It always exits 0, since to a host some other codes mean "block"."""

import gc
import os


def main() -> None:
    # It runs around every command, and looking for garbage and tearing Python down would take a fifth of its time.
    gc.set_threshold(100_000)
    from think_cycle.hooks import exchange

    exchange.run()
    print(end="", flush=True)
    os._exit(0)
