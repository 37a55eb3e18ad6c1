"""One attempt at a firing in a flow: its inputs, its deadline and its reporting."""
