"""Running a block once: the steps, the executors, and the host that surrounds it."""
