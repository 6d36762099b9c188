"""Multi-start search for a low-SSE clustering, using weighted samples and swaps."""
