"""Built-in interpreters."""
