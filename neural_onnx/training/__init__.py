"""Training, importing and quantising, which need the `train` extra."""
