"""How a request is read, routed and answered."""
