"""A package with code and a data file."""
