"""The supervisor's pages: the queue of recommendations, and the comparison of controllers."""
