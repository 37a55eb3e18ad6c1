"""Other tools' files, turned into the shape of a flow file."""
