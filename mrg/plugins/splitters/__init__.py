"""Splitters, which divide a whole report into its sections."""
