"""The actions that `keys.py` binds to keys."""
