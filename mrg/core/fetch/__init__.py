"""Downloading public data sets and unpacking archives."""
