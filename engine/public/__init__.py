"""What the engine shows outside: replies, the updates of streams, and their snapshots."""
