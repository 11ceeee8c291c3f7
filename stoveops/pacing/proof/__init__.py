"""The design and the statistics of an on/off trial. Pure."""
