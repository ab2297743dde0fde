"""A decoder, a judge and an extractor that ask a model on any OpenAI-compatible server."""
