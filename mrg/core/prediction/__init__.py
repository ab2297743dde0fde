"""Drafting with a stored run: retrieval, generation, the guards and the confidence."""
