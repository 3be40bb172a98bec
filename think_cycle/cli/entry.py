"""The console script."""

import sys


def main() -> None:
    # A host starts `serve` for every window, so it does without click and rich.
    if sys.argv[1:2] == ["serve"]:
        from think_cycle.cli.serve import serve

        sys.exit(serve(sys.argv[2:]))

    from think_cycle.cli.app import think_cycle

    think_cycle(prog_name="think-cycle")
