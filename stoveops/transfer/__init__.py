"""Bringing a plant's history into the database, and taking it out again."""
