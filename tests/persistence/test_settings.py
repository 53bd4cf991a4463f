import re

import pytest

from persistence.settings import Settings, SetupError
from tests.harness import ROOT


def test_a_tls_url_has_its_certificate_checked_unless_it_says_otherwise():
    def read(url):
        return Settings.read({"REDIS_URL": url}).redis_url

    assert read("rediss://host/0") == "rediss://host/0?ssl_cert_reqs=required"
    assert read("rediss://host/0?ssl_ca_certs=a").endswith("?ssl_ca_certs=a&ssl_cert_reqs=required")
    assert read("rediss://host/0?ssl_cert_reqs=none") == "rediss://host/0?ssl_cert_reqs=none"


def test_a_redis_url_that_celery_cannot_use_is_refused():
    with pytest.raises(SetupError, match="must begin with redis://"):
        Settings.read({"REDIS_URL": "unix:///run/redis.sock"})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ODDSMITH_MEMBER_ONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDSMITH_MEMBERSONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDSMITH_MEMBERS", "ODDSMITH_MEMBERS_ONLY"),
        ("ODSMITH_MEMBERS_ONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("oddsmith_members_only", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDSMITH_ONLY_MEMBERS", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDS_SMITH_MEMBERS_ONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDSMITHMEMBERS_ONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("MEMBERS_ONLY", "ODDSMITH_MEMBERS_ONLY"),
        ("ODDSMITH_SIGNUP", "ODDSMITH_SIGN_UP"),
        ("ODDSMITH_REDIS_URL", "REDIS_URL"),
    ],
)
def test_a_near_miss_of_a_settings_name_is_refused(typed, meant):
    with pytest.raises(SetupError, match=f"{typed} is not a setting; did you mean {meant}"):
        Settings.read({typed: "on"})


def test_the_names_in_the_manual_and_those_that_a_platform_adds_pass():
    manual = (ROOT / "docs" / "settings.md").read_text()
    added = ("ODDSMITH_SERVICE_HOST", "ODDSMITH_SERVICE_PORT", "ODDSMITH_PORT", "ODDSMITH_KEY")
    names = [*re.findall(r"ODDSMITH_\w+", manual), *added]
    linked = {"ODDSMITH_FLOWER_PORT": "tcp://127.0.0.1:80"}
    urls = dict.fromkeys(("ODDSMITH_PUBLIC_URL", "ODDSMITH_OIDC_ISSUER"), "https://example.com")
    assert Settings.read(dict.fromkeys(names, "1") | linked | urls).members_only
