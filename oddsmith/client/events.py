"""The name that 0.1 gave to `updates`, kept for its users. It is not about `models.Event`."""

from oddsmith.client.updates import *  # noqa: F403
from oddsmith.client.updates import AnyUpdate

Event = AnyUpdate
