import pytest

from think_cycle.server.admission import Names, RateLimit

NAMES = Names({"think.example.com"}, {"https://app.example.com"})


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "[::1]:80", "Think.Example.com:443", "192.0.2.7:8765"])
def test_a_server_answers_to_loopback_its_names_and_the_address_it_was_reached_at(host):
    assert NAMES.accepts_host(host, "192.0.2.7") and NAMES.accepts_host(host, "::ffff:192.0.2.7")


@pytest.mark.parametrize(
    "host", ["", "192.0.2.8", "localhost.example.com", "x@localhost", "localhost/x", "localhost:x", "[", "example.com"]
)
def test_it_answers_to_no_other_name(host):
    assert not NAMES.accepts_host(host, "192.0.2.7")


def test_an_origin_is_the_servers_own_or_a_listed_one():
    origins = [
        "http://localhost:8765",
        "https://APP.example.com",
        "http://localhost:3000",
        "http://app.example.com",
        "null",
    ]
    assert [NAMES.accepts_origin(origin, "localhost:8765") for origin in origins] == [True, True, False, False, False]


def test_a_bucket_holds_a_minute_refills_evenly_and_belongs_to_one_caller():
    now = 0
    limit = RateLimit(3, lambda: now)
    assert [limit.wait("a") for _ in range(5)] == [0, 0, 0, 20, 20]
    assert limit.wait("b") == 0
    now = 20
    assert [limit.wait("a") for _ in range(2)] == [0, 20]
    now = 10_000
    assert [limit.wait("a") for _ in range(4)] == [0, 0, 0, 20]
