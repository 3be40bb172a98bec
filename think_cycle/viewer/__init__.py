"""A read-only page on loopback for browsing sessions and insights."""
