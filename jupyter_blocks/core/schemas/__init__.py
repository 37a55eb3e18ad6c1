"""Pins: declaring them, validating their values, and which can be wired to which."""
