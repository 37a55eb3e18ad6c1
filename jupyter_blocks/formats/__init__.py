"""Graph data to and from the flow file, other tools' files, Python and SVG."""
