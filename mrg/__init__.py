"""Draft radiology reports from images."""
