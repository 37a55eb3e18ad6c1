"""From what an output shows to what comes next: a new node, a line of Python, or the inputs behind an item."""
