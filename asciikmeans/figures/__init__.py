"""The figure model: immutable descriptions of what is shown, in data coordinates."""
