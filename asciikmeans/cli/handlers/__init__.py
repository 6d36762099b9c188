"""The implementations of the commands, one module each so that they can be imported lazily."""
