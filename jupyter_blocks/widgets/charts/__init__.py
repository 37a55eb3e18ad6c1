"""Charts on the page, and the way from a drag to the selection that a node stores. `js/src/charts/` draws them."""
