"""Prompts and menus. Each is a mode whose frame `terminal/` overlays with Textual widgets."""
