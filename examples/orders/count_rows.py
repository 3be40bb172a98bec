"""Play every migration on a database in memory, and fail if one loses orders."""

import sqlite3
import sys
from pathlib import Path

database = sqlite3.connect(":memory:")
before = 0
for path in sorted(Path("migrations").glob("*.sql")):
    database.executescript(path.read_text())
    (after,) = database.execute("SELECT count(*) FROM orders").fetchone()
    if after < before:
        sys.exit(f"{path.name} loses {before - after} of {before} orders")
    before = after
print(f"all {before} orders kept")
