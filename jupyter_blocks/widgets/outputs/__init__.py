"""Showing what nodes gave. Values stay in the kernel; only a page of each reaches the browser."""
