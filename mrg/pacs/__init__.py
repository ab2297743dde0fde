"""Fetching studies with their priors from a PACS, and storing drafts in it, over DICOMweb."""
