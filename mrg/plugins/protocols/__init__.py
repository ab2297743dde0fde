"""Built-in text protocols."""
