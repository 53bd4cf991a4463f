"""Oddsmith's command line and Python client."""
