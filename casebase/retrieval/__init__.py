"""Finding similar cases, whatever they describe."""
