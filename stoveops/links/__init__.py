"""Connections to a plant's automation, behind one small interface. No Django here."""
