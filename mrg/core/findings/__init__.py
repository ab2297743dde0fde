"""Working with findings, whichever extractor read them: comparing, counting and checking them."""
