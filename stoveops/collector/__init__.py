"""The plant clock: the only code that opens a link."""
