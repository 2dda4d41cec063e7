"""Servers on loopback. No test here may reach anything else."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from bingli.crawler import fetching
from bingli.crawler.crawling import crawl
from bingli.crawler.profile import load_profile
from bingli.lexicon.crawls import read_crawl

PROFILE = """
delay = 0
[start]
"疾病" = ["{url}/list"]

[[page]]
url = '/list'
follow = "li a"

[[page]]
url = '/item/'
term = "h1"
text = "div.body"
"""


class Server(ThreadingHTTPServer):
    """A route is a body, a (status, headers, body), a function of the path, or a list of those to give in turn."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.routes, self.paths, self.times, self.headers = {}, [], [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """The crawler hangs up on an oversized reply."""

    def items(self, *names):
        self.routes["/list"] = "<ul>" + "".join(f'<li><a href="/item/{n}#top">{n}</a></li>' for n in names) + "</ul>"
        self.routes |= {f"/item/{name}": f"<h1>{name}</h1><div class=body><p>关于{name}。</p></div>" for name in names}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path.partition("?")[0])
        self.server.paths.append(path)
        self.server.times.append(time.monotonic())
        self.server.headers.append(self.headers)
        reply = self.server.routes.get(path, (404, {}, ""))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply(self.path) if callable(reply) else reply
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *rest, **options):
        assert host == "127.0.0.1"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetching, "FIRST_BACKOFF", 0.001)


@pytest.fixture
def serve():
    servers = []

    def start(tls=None):
        servers.append(Server(tls))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def site(serve):
    server = serve()
    server.items("肺炎", "胃癌", "乙肝")
    return server


@pytest.fixture
def profile(tmp_path):
    def write(server, *changes):
        text = PROFILE.format(url=server.url)
        for old, new in changes:
            text = text.replace(old, new)
        (tmp_path / "本站.toml").write_text(text, "utf-8")
        return tmp_path / "本站.toml"

    return write


@pytest.fixture
def output(tmp_path):
    return tmp_path / "crawl.jsonl"


@pytest.fixture
def run(profile, output):
    """Crawl a server with the profile above, or a source, and give the rows of terms in order."""

    def go(target, *changes, **options):
        source = load_profile(profile(target, *changes)) if isinstance(target, Server) else target
        crawl([source], output, **options)
        return sorted(row for page in read_crawl(output) for row in page.terms)

    return go
