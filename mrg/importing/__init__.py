"""The work of `mrg data`: fetching data sets, and writing exports as manifests."""
