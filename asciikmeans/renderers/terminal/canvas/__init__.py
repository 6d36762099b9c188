"""The character canvas: frames of styled cells, text layout and color palettes."""
