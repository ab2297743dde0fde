"""`mrg evaluate`: drafting and scoring a finished run, on other studies or with other decoding."""
