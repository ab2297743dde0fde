collect_ignore_glob = ["[0-9]*"]  # The pinned packages are installed first, and tested in a process of their own.
