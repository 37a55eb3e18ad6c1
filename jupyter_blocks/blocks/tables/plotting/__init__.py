"""From a table to a chart."""
