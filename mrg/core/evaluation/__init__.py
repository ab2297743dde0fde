"""What training needs of scoring: protocols, topics and the mined findings. `mrg.scoring` has the rest."""
