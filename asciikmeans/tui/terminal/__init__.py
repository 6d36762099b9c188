"""The Textual front end, which forwards input to the player and paints its frames."""
