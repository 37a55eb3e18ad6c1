"""Views of a flow. They send edits and draw results, and hold no truth of their own."""
