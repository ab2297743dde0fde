"""An image-report contrastive loss, as a plugin for mrg."""
