"""From checked studies to batches of tensors: samples, cached features, collation and the loader."""
