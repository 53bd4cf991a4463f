"""The trading rules. Commands go in, changes come out; no I/O, clock or randomness."""
