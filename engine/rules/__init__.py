"""Each command, beside the rule that carries it out."""
