"""Reading and writing files: text, YAML, tables, images, DICOM, tensors and archives."""
