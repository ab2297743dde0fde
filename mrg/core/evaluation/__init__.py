"""What training needs of scoring: protocols, targets and topics. `mrg.scoring` has the rest."""
