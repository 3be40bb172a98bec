"""Apply the migrations that shop.db has not had yet."""

import sqlite3
from pathlib import Path

database = sqlite3.connect("shop.db")
(applied,) = database.execute("PRAGMA user_version").fetchone()
for number, path in enumerate(sorted(Path("migrations").glob("*.sql"))[applied:], applied + 1):
    database.executescript(f"BEGIN; {path.read_text()}; PRAGMA user_version = {number}; COMMIT;")
    print(f"applied {path.name}")
print(f"shop.db holds {database.execute('SELECT count(*) FROM orders').fetchone()[0]} orders")
