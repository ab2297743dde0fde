"""Building a run folder, and drafting from one."""
