"""Documents, their file formats, scoring and the model container."""
