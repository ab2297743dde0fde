"""Building several recipes on one data set."""
