"""StoveOps and its baselines as running servers, and the clients that time them."""
