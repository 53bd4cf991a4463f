"""The Celery side: the messages, the matcher that runs them, and the persistence chains."""
