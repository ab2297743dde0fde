"""The assembled model: its inputs, its passes and its search."""
