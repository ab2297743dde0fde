"""Built-in text protocols. The default one is in the core, which needs it to choose checkpoints."""
