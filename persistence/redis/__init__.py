"""What is kept in Redis. docs/architecture.md lists its keys."""
