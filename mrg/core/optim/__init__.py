"""Optimisers and learning rate schedules, by the names that a recipe gives them."""
