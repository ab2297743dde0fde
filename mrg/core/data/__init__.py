"""From files on disk to checked studies."""
