"""Whether all is well: status, counts, Flower and the audit."""
