"""Tools for trying plugins and recipes: the conformance kit, the scaffold and the phantom."""
