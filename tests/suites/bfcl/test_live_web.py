"""The live client. Names resolve by a table, and every connection goes to a mock on this machine."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from envtune_gym import EnvTuneError, UsageError
from envtune_gym.core.call import Call
from envtune_gym.core.world import World
from envtune_gym.suites.bfcl.simulators.web.live import KEY_VARIABLE, MOST_PAGE_CHARS, LiveWeb
from envtune_gym.suites.bfcl.simulators.web.network import Network, is_public
from tests.helpers import hint_for, unavailable
from tests.suites.common import assert_cover, make, run

PUBLIC, KEY = "93.184.216.34", "secret-key"
NAMES = {"site.test": [PUBLIC], "inside.test": ["10.0.0.1"], "both.test": [PUBLIC, "127.0.0.1"]}
PAGE = "<html><script>x()</script><h1>Café</h1><p>See <a href='/b'>this</a>.</p></html>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, query = (
            urlsplit(self.path).path,
            {k: v for k, (v,) in parse_qs(urlsplit(self.path).query).items()},
        )
        self.server.asked.append((self.headers["Host"], path, query))
        try:
            if path == "/drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b"x")
                return
            status, body = (
                self.server.searches.pop(0) if path == "/search.json" else (query.get("status", 200), PAGE)
            )
            self.send_response(302 if "to" in query or path == "/loop" else int(status))
            self.send_header("Location", query.get("to", "/loop"))
            self.send_header("Content-Type", query.get("type", "text/html; charset=latin-1"))
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode("latin-1"))
            while path == "/endless" and not self.server.closing.is_set():
                self.wfile.write(b"x" * 65536)
        except OSError:
            pass  # the client has hung up

    def log_message(self, *args):
        pass


@pytest.fixture
def mock(monkeypatch):
    try:
        import markdownify  # noqa: F401
    except ImportError:
        unavailable('Live pages need the search extra: pip install ".[search]"')
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.searches, server.dialled, server.closing = [], [], [], threading.Event()

        def connect(address, seconds):
            server.dialled.append(address)
            return socket.create_connection(server.server_address, seconds)

        def use(name, snippets=True, seconds=20, **arguments):
            network = Network(lambda host, port: NAMES.get(host, [host]), connect, seconds)
            web = LiveWeb(snippets, network, "http://site.test/search.json", (0, 0))
            return World((web,)).run(Call(name, arguments)).record()

        server.use = use
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_page_in_each_mode(mock):
    url = "http://site.test/start?to=/ü b"
    contents = [
        mock.use("fetch_url_content", url=url, mode=m)["result"]["content"]
        for m in ("raw", "markdown", "truncate")
    ]
    assert contents == [PAGE, "Café\n====\n\nSee [this](/b).", "Café\nSee\nthis\n."]
    assert set(mock.dialled) == {(PUBLIC, 80)}  # the address that was checked, and not the name
    assert mock.asked[0][0] == "site.test"


@pytest.mark.parametrize(
    "target",
    [
        "http://inside.test/",
        "http://both.test/",
        "http://127.0.0.1:8080/",
        "https://[::1]/",
        "http://me:pw@site.test/",
    ],
)
def test_private_addresses_are_refused_also_after_a_redirect(mock, target):
    assert mock.use("fetch_url_content", url=target)["error"] == "address_refused"
    assert mock.dialled == []
    assert mock.use("fetch_url_content", url=f"http://site.test/?to={target}")["error"] == "address_refused"
    assert mock.dialled == [(PUBLIC, 80)]


def test_what_counts_as_public():
    private = (
        "0.0.0.0 10.1.1.1 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.168.0.1 224.0.0.1 255.255.255.255"
    )
    private += " :: ::1 fe80::1 fd00::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1"
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, [PUBLIC, "2606:2800:220:1::1"]))


FAILURES = [
    ("invalid_url", "file:///notes.txt"),
    ("invalid_url", "http://site.test:port/"),
    ("address_refused", "http://site.test/?to=ftp://site.test/"),
    ("page_refused", "http://site.test/loop"),
    ("page_refused", "http://site.test/?status=403"),
    ("page_not_found", "http://site.test/?status=404"),
    ("network_failure", "http://site.test/?status=503"),
    ("network_failure", "https://site.test/"),  # the mock speaks no TLS
    ("not_text", "http://site.test/?type=application/pdf"),
]


@pytest.mark.parametrize(("code", "url"), FAILURES)
def test_a_failed_fetch(mock, code, url):
    entry = mock.use("fetch_url_content", url=url, seconds=3)
    assert entry["error"] == code
    assert hint_for(entry)
    assert_cover("web", ["empty_query", *dict(FAILURES)])


def test_limits_of_time_and_size(mock):
    assert mock.use("fetch_url_content", url="http://site.test/drip", seconds=0.3)["error"] == "network_failure"
    content = mock.use("fetch_url_content", url="http://site.test/endless")["result"]["content"]
    assert content.endswith(f"[{Network().most_bytes - MOST_PAGE_CHARS} more characters]")


def test_a_search_is_asked_and_read_as_serpapi_has_it(mock):
    found = {
        "organic_results": [
            {"title": "A", "link": "http://a.test", "snippet": "a"},
            {"title": "B", "link": "b"},
        ]
    }
    mock.searches += [
        (429, {}),
        (503, "busy"),
        (200, found),
        (200, found),
        (200, {"error": "No results."}),
        (400, {}),
    ]
    first = mock.use("search_engine_query", keywords="tea & cake", region="us-en")["result"]
    assert first == [
        {"title": "A", "href": "http://a.test", "body": "a"},
        {"title": "B", "href": "b", "body": ""},
    ]
    assert mock.asked[2][2] == {"engine": "duckduckgo", "q": "tea & cake", "kl": "us-en", "api_key": KEY}
    bare = mock.use("search_engine_query", snippets=False, keywords="tea", max_results=1)["result"]
    assert bare == [{"title": "A", "href": "http://a.test"}]
    assert mock.use("search_engine_query", keywords="zzz")["result"] == []
    assert mock.use("search_engine_query", keywords="zzz")["error"] == "network_failure"


@pytest.mark.parametrize("status", [401, 429])
def test_a_bad_or_spent_key_stops_the_run_and_is_not_shown(mock, status):
    mock.searches += [(status, {"error": f"No good: {KEY}"})] * 3
    with pytest.raises(EnvTuneError, match=r"SERPAPI_API_KEY.*No good: \*\*\*"):
        mock.use("search_engine_query", keywords="tea")


def test_without_a_key_the_first_call_says_so(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    with pytest.raises(UsageError, match=KEY_VARIABLE):
        run(make("BFCLWebSearch"), "search_engine_query", "tea")
