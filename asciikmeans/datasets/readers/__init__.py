"""This package parses each supported file format into a `Table` or a `Dataset`."""
