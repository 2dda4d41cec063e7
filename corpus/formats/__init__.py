"""One module for each family of files that bingli reads or writes."""
