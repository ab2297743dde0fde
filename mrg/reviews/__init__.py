"""Learning from the edits: the log of reviewed studies, its summary, and a manifest to train on."""
