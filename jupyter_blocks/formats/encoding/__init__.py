"""What every format shares: a flow file's shape, values as JSON, and what is left out."""
