"""The webhooks queue: telling other servers what has happened."""
