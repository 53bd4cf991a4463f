"""Webhooks, and the deliveries that wait for them in SQL."""
