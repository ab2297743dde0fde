"""`mrg tune`: searching over a recipe's keys with Optuna, on the validation split alone."""
