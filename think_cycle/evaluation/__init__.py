"""Behavioural evals: scenarios and labelled cycles, played against the real server."""
