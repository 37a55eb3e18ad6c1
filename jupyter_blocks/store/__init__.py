"""What outlives a kernel but belongs to no flow file, in SQLite: the block catalogue, run history and kept values."""
