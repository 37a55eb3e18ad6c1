"""What the canvas shows of a flow: its cards and wires, and how each node stands."""
