"""The interactive player. Only `terminal/` depends on Textual."""
