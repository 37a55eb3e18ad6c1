"""Blocks that speak SQL: queries, formulas and databases."""
