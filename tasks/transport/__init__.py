"""How commands get to the matcher, and its replies get back."""
