"""The built-in guards of drafts."""
