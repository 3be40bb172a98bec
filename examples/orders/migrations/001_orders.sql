CREATE TABLE orders (id INTEGER PRIMARY KEY, email TEXT, cents INTEGER NOT NULL);

-- 1,000 orders, of which 300 were placed by guests who gave no email.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000)
INSERT INTO orders SELECT n, CASE WHEN n % 10 >= 3 THEN 'buyer' || n || '@example.org' END, 500 + n FROM numbers;
