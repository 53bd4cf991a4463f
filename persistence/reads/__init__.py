"""The lists that callers read from SQL."""
