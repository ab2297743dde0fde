"""Building a run: preparing the data, assembling the model, and the steps from training to the test scores."""
