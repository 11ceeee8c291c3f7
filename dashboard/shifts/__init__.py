"""The shift log with its handover, and the reports of shifts and days."""
