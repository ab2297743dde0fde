"""Built-in de-identifiers."""
