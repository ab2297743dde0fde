"""What training needs of scoring: protocols, topics and the controls. `mrg.scoring` has the rest."""
