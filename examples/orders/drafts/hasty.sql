-- SQLite cannot add NOT NULL to a column, so the table is rebuilt.
CREATE TABLE new_orders (id INTEGER PRIMARY KEY, email TEXT NOT NULL, cents INTEGER NOT NULL);
INSERT OR IGNORE INTO new_orders SELECT id, email, cents FROM orders;
DROP TABLE orders;
ALTER TABLE new_orders RENAME TO orders;
