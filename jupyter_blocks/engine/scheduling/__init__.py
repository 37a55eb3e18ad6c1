"""When each node fires, and with which values."""
