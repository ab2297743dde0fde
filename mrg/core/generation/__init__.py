"""From a model to text: beam search, sampling, and the rerankers that choose among the hypotheses."""
