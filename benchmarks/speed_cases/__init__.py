"""The measurements of `benchmarks/speed.py`."""
