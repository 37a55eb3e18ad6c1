"""Code that travels in a flow file: gathering it, trusting it, and making blocks of it again."""
