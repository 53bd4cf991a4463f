"""Names a session after the browser that opened it, so that its user can tell it from others."""

from flask import Request

# The first that fits decides, since each browser also claims to be those that came before it.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser/": "Samsung Internet",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "ChromeOS",
    "Windows": "Windows",
    "Macintosh": "macOS",
    "Linux": "Linux",
}


def label_of(request: Request) -> str:
    """Such as "Firefox on Windows", or empty. None of the header's own text is kept."""
    agent = request.headers.get("User-Agent", "")
    found = (
        next((name for sign, name in names.items() if sign in agent), None)
        for names in (_BROWSERS, _SYSTEMS)
    )
    return " on ".join(filter(None, found))
