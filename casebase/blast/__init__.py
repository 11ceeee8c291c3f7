"""Forecasting a blow from the cycles that were most like it."""
