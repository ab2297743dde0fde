"""The extractor `lexicon`, which reads findings by lists of terms and a small grammar for each language."""
