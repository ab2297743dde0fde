"""Finding plugins, checking their options and sending them events."""
