"""The terminal renderer, which draws a figure as a frame of styled ASCII cells."""
