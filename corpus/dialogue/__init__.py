"""Doctor-patient dialogue: its types, files and scores."""
