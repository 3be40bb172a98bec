"""Keeps logs of opaque JSON commits. Knows nothing of cycles or chains."""
