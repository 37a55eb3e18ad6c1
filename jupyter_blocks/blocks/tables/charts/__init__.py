"""The chart that a person explores: its block, its selection, and the Vega-Lite spec for browser and files alike."""
