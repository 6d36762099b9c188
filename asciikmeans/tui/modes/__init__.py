"""Input modes for editing, pixel inspection, the quiz and browsing search results."""
