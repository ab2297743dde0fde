"""Built-in data set layouts."""
