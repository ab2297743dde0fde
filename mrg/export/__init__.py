"""Exporting a draft for a radiologist's own systems: text, JSON, FHIR and DICOM SR."""
