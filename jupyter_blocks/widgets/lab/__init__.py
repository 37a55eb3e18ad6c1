"""The kernel's side of a flow's tab in JupyterLab."""
