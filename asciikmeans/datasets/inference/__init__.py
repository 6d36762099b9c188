"""This package infers a table's header, data rows, feature columns and missing values."""
