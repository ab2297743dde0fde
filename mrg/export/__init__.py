"""Handing a draft to a radiologist's own systems: text, JSON, FHIR and DICOM SR."""
