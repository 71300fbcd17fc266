"""The public functions and classes, which turn their arguments into a request."""
