"""Metrics that RadEval computes, in a Python environment of its own."""
