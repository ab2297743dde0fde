"""The work of `mrg data`: fetching data sets, previewing images, and writing exports as manifests."""
