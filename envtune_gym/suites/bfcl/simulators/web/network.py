"""An HTTP client for URLs that a model chose: public addresses only, with limits on time and size."""

import contextlib
import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from envtune_gym import __version__
from envtune_gym.core.tool import ToolError

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5
# Only these IPv6 addresses are plain public ones. Others may wrap an IPv4 address, as do the two exceptions.
_UNICAST = ipaddress.ip_network("2000::/3")
_TUNNELS = (ipaddress.ip_network("2002::/16"), ipaddress.ip_network("2001::/32"))
_HEADERS = {"User-Agent": f"envtune-gym/{__version__}", "Accept": "text/html, */*;q=0.5", "Connection": "close"}


class Response(NamedTuple):
    status: int
    media_type: str
    text: str


def _resolve(host: str, port: int) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Network:
    """Connects to the IP address that it checked, so that DNS rebinding can't reach a private one.

    Attributes:
        seconds: For a whole request, with its redirects. DNS look-ups have only the system's own timeout.
        most_bytes: A longer body is cut here.
    """

    resolve: Callable[[str, int], Sequence[str]] = _resolve
    connect: Callable[[tuple[str, int], float], socket.socket] = socket.create_connection
    seconds: float = 20.0
    most_bytes: int = 2_000_000

    def get(self, url: str) -> Response:
        """Raises `ToolError`, whose text never holds the address, since that may hold a key."""
        deadline = time.monotonic() + self.seconds
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                response, location = self._once(url, deadline)
                if response.status not in _REDIRECTS or not location:
                    return response
                url = urljoin(url, location)
        except (OSError, HTTPException):
            raise ToolError("network_failure", "The connection failed or timed out") from None
        except ValueError:
            raise ToolError("invalid_url", "Invalid URL") from None
        raise ToolError("page_refused", "Too many redirects")

    def _once(self, url: str, deadline: float) -> tuple[Response, str | None]:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username is not None:
            raise ToolError("address_refused", "The address is not allowed")
        host, secure = parts.hostname.encode("idna").decode(), parts.scheme == "https"
        port = parts.port or (443 if secure else 80)
        addresses = self.resolve(host, port)
        if not addresses or not all(map(is_public, addresses)):
            raise ToolError("address_refused", "The address is not allowed")
        target = quote(f"{parts.path or '/'}?{parts.query}".removesuffix("?"), safe="%/?&=+:@!$'()*,;~")
        connection = HTTPConnection(host, port)
        connection.default_port = 443 if secure else 80
        address = min(addresses, key=lambda address: ":" in address)  # many machines can't reach IPv6
        with (
            self.connect((address, port), _left(deadline)) as plain,
            plain.dup() as handle,
            contextlib.closing(connection),
        ):
            # A socket's own timeout starts anew with each byte, so a slow server could hold it for ever.
            timer = threading.Timer(_left(deadline), _hang_up, [handle])
            timer.start()
            try:
                connection.sock = (
                    ssl.create_default_context().wrap_socket(plain, server_hostname=host) if secure else plain
                )
                connection.request("GET", target, headers=_HEADERS)
                with connection.getresponse() as reply:
                    body = b"" if reply.status in _REDIRECTS else reply.read(self.most_bytes)
            finally:
                timer.cancel()
        _left(deadline)
        text = _decode(body, reply.headers.get_content_charset())
        return Response(reply.status, reply.headers.get_content_type(), text), reply.headers.get("Location")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if parsed.version == 6 and (parsed not in _UNICAST or any(parsed in tunnel for tunnel in _TUNNELS)):
        return False
    return parsed.is_global and not parsed.is_multicast


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _hang_up(handle: socket.socket) -> None:
    with contextlib.suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)


def _decode(body: bytes, charset: str | None) -> str:
    try:
        return body.decode(charset or "utf-8", "replace").encode("utf-8", "replace").decode()
    except (LookupError, ValueError):
        return body.decode("utf-8", "replace")
