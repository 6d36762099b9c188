"""This package calls a submission's functions in a child process and parses the results."""
