"""Reading any system's drafts and scores from files, and matching them with their references."""
