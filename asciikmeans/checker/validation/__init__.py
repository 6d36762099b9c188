"""This package validates a submission's results and diagnoses known mistakes."""
