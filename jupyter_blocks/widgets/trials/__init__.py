"""Setting runs side by side in the editor: several values of a field, and the earlier runs."""
