"""The tables, and how they are brought up to the journal."""
