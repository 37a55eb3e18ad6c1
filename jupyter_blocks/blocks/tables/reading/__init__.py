"""From files to a table with types: `_files` opens them, `_formats` gives each one's cells, `_columns` the types."""
