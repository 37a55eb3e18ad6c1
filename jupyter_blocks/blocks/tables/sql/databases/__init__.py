"""Reading and writing SQLite files, DuckDB files and database servers."""
