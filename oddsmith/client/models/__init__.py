"""What the exchange answers, with prices and cash as exact decimals."""

# ruff: noqa: F403
from oddsmith.client.models.accounts import *
from oddsmith.client.models.base import *
from oddsmith.client.models.market_data import *
from oddsmith.client.models.operations import *
from oddsmith.client.models.orders import *
from oddsmith.client.models.people import *
from oddsmith.client.models.questions import *
from oddsmith.client.models.rankings import *
