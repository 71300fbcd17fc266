"""The arrays of NumPy, CuPy and PyTorch: their types, their views, and copies where a job needs them."""
