"""Blocks that steer a flow: its inputs and outputs, conditions, streams, waits and kept values."""
