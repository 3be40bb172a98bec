"""What makes the gate binding: a project's policy, checks that really run, and records for CI."""
