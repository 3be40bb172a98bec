"""Load, decide, commit. The only writer to a store."""
