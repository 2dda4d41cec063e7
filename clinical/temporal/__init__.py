"""Time expressions, events, and the relations between them."""
