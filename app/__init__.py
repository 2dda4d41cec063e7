"""The interfaces that people use. No domain logic lives here."""
