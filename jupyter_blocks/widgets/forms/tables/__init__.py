"""Controls that know the data: lists of columns, values, sheets and database tables, and the box for a formula."""
