import pytest

from persistence.settings import Settings, SetupError


def test_a_tls_url_has_its_certificate_checked_unless_it_says_otherwise():
    def read(url):
        return Settings.read({"REDIS_URL": url}).redis_url

    assert read("rediss://host/0") == "rediss://host/0?ssl_cert_reqs=required"
    assert read("rediss://host/0?ssl_ca_certs=a").endswith("?ssl_ca_certs=a&ssl_cert_reqs=required")
    assert read("rediss://host/0?ssl_cert_reqs=none") == "rediss://host/0?ssl_cert_reqs=none"


def test_a_redis_url_that_celery_cannot_use_is_refused():
    with pytest.raises(SetupError, match="must begin with redis://"):
        Settings.read({"REDIS_URL": "unix:///run/redis.sock"})
