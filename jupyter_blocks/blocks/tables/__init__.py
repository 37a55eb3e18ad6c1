"""Blocks for tables: a module for each thing that is done to one."""
