"""What a block shows with `display()` or `plt.show()`, on its way to the block's node."""
