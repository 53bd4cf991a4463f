"""What can go wrong between a browser and the exchange."""

import re


def lose_request(visitor, method, path, times=1):
    """The next requests to a path that starts so never reach the exchange."""
    _break(visitor, method, path, times, lambda route: None)


def lose_reply(visitor, method, path, times=1):
    """They run, but the browser hears nothing."""
    _break(visitor, method, path, times, lambda route: route.fetch())


def _break(visitor, method, path, times, first):
    def handle(route):
        nonlocal times
        if route.request.method != method or not times:
            return route.fallback()
        times -= 1
        first(route)
        return route.abort()

    visitor.page.route(re.compile(re.escape(path)), handle)
