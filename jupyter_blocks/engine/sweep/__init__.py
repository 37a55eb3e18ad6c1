"""Running a flow for each combination of some values, to one table."""
