"""Term lists, matching them in text, and tagging with them."""
