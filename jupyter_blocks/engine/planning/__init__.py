"""What a graph's links mean for a run, worked out before it starts."""
