/* Fills a table in memory, indexes it and joins it with itself. */
#include "sqlite3.h"

int main(void) {
  sqlite3 *db;
  sqlite3_open(":memory:", &db);
  return sqlite3_exec(db,
      "CREATE TABLE edge AS"
      "  WITH RECURSIVE node(id) AS (VALUES (0) UNION ALL SELECT id + 1 FROM node LIMIT 200000)"
      "  SELECT id AS source, id * 7919 % 200000 AS target, hex(id % 997) AS label FROM node;"
      "CREATE INDEX by_source ON edge(source);"
      "SELECT a.label, count(DISTINCT b.label) FROM edge a JOIN edge b ON b.source = a.target GROUP BY 1;",
      0, 0, 0);
}
