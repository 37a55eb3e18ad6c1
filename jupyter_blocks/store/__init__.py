"""What outlives a kernel but belongs to no flow file, in SQLite: the block catalogue and run history."""
