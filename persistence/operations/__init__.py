"""Recovery, repair, backup and audit."""
