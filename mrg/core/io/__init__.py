"""Reading and writing files: text, YAML, tables, images, DICOM and tensors."""
