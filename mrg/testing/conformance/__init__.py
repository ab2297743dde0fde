"""The conformance kit: checks of how a plugin behaves, for `mrg plugins check` and for its author's tests."""
