"""Ranking stored text against a query."""
