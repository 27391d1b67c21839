"""The HTTP service and its page: a thin layer over a `Recommender` that follows the log."""
