-- SQLite cannot add NOT NULL to a column, so the table is rebuilt.
CREATE TABLE new_orders (id INTEGER PRIMARY KEY, email TEXT NOT NULL, cents INTEGER NOT NULL);
INSERT INTO new_orders SELECT id, coalesce(email, 'guest@example.org'), cents FROM orders;
DROP TABLE orders;
ALTER TABLE new_orders RENAME TO orders;
