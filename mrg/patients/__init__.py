"""Whose a DICOM file is: identities, grouping files by patient, and files that do not belong together."""
