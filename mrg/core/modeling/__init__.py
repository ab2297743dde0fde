"""The model, its tokenizer and its retrieval index."""
