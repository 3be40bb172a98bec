"""The stored formats of the servers that the dialects stand in for."""

from think_cycle.importers import deep_think, maxential, worklog
from think_cycle.importers.bundle import Importer

DIALECT_IMPORTERS: list[Importer] = [maxential.IMPORTER, *worklog.IMPORTERS, deep_think.IMPORTER]
