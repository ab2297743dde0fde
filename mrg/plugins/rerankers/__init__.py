"""The built-in reranker: minimum Bayes risk decoding, with a confidence for each draft."""
