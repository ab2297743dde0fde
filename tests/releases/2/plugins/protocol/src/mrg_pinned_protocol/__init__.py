"""Plugins for mrg, which finds them through registry.yaml."""
