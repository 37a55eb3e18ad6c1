"""Firings on a Dask cluster. Imported only for a run that has an executor."""
