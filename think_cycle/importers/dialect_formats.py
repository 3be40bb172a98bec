"""The stored formats of the servers that the dialects stand in for."""

from think_cycle.importers.bundle import Importer

DIALECT_IMPORTERS: list[Importer] = []
