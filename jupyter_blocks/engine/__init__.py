"""Running a graph: planning, scheduling, results and staleness."""
