"""Sizes past which input is refused. Each lies well above real use."""

PIXELS = 80_000_000
"""In one image. A large mammogram has 30 million."""

IMAGES = 20_000
"""Images and frames in one study. A CT study with thin slices has 3,000."""

REPORT_CHARACTERS = 20_000
"""In one report or indication. A long CT report has 5,000."""

PACS_BYTES = 4_000_000_000
"""In one study with its priors, as `mrg generate` fetches them. A CT study with thin slices has 1.5 GB."""

TEXT_BYTES = 1_000_000_000
"""In one text file or table, once unpacked. A manifest of 228,000 studies takes about a fifth of that."""

WORKBOOK_BYTES = 500_000_000
"""In one xlsx file, once unpacked."""
