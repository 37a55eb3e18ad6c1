"""Blocks for tables: reading and writing one, and a module for each thing that is done to one."""
