"""The live path as the tutorials build it: the baseline for ours.

One task per reading, the ORM's `create`, the window read back from the database, the core
channel layer, a stock consumer and daphne. It has no login, sensor checks or guard, and runs
only the paper's policy, so it does less work than the product that it is compared with.
"""
