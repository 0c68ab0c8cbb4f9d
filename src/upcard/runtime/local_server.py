"""A web server for the user's own browser, and for nobody else.

It listens on the loopback address only. A page of another site can still make a browser send
requests there, or point its own name at that address. So a request must name this server as its
host, and must not come from another site.
"""

import contextlib
import json
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from upcard.core.errors import InputError, SettingError, whole_number

Route = Callable[[Mapping[str, str]], Any]
"""Takes a request's query. Returns a page's text, or else data to be sent as JSON."""

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class LocalServer(ThreadingHTTPServer):
    """Answers requests for some paths, one at a time. A port of 0 takes any that is free."""

    def __init__(self, routes: Mapping[str, Route], port: int) -> None:
        try:
            super().__init__((_LOOPBACK, whole_number("port", port, 0, 65535)), _RequestHandler)
        except OSError as error:
            raise SettingError("port", f"{port} cannot be used: {error.strerror}.") from None
        self.routes, self.lock = routes, threading.Lock()
        self.hosts = [f"{name}:{self.server_port}" for name in (_LOOPBACK, "localhost")]

    @property
    def url(self) -> str:
        """The address of its first page."""
        return f"http://{self.hosts[0]}/"


class _RequestHandler(BaseHTTPRequestHandler):
    server: LocalServer

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if not self._is_from_own_page(address.path):
            self._send(HTTPStatus.FORBIDDEN, {"error": "this server answers only its own page."})
        elif address.path not in self.server.routes:
            self._send(HTTPStatus.NOT_FOUND, {"error": "there is no such page."})
        else:
            try:
                with self.server.lock:
                    answer = self.server.routes[address.path](dict(parse_qsl(address.query)))
            except InputError as error:
                self._send(HTTPStatus.BAD_REQUEST, {"error": str(error)})
            else:
                self._send(HTTPStatus.OK, answer)

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing."""

    def _is_from_own_page(self, path: str) -> bool:
        """Another site's link may open the first page in a window, which it cannot read."""
        headers, hosts = self.headers, self.server.hosts
        opens_a_window = path == "/" and headers.get("Sec-Fetch-Dest") == "document"
        return (
            headers.get("Host") in hosts
            and headers.get("Origin") in (None, *(f"http://{host}" for host in hosts))
            and (headers.get("Sec-Fetch-Site") in (None, "none", "same-origin") or opens_a_window)
        )

    def _send(self, status: HTTPStatus, answer: Any) -> None:
        is_page = isinstance(answer, str)
        body = (answer if is_page else json.dumps(answer, allow_nan=False)).encode()
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        with contextlib.suppress(ConnectionError):  # The reader has gone on to another page.
            self.send_response(status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(body),
                **_HEADERS,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
