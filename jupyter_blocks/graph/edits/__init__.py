"""Every edit of a graph. Cells, forms, the canvas and files all go through these."""
