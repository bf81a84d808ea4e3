"""A server to send test requests to."""

import socket

import urllib3


class Server:
    def __init__(self, url, **pool_options):
        self.url = url
        self.port = urllib3.util.parse_url(url).port
        self.pool = urllib3.PoolManager(retries=False, timeout=60, maxsize=40, **pool_options)

    def request(self, method, path, json=None, **options):
        return self.pool.request(method, self.url + path, json=json, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json, **options)

    def json(self, path, body=None, method="POST", **options):
        """The reply to a request that must succeed."""
        reply = self.request(method, path, body, **options)
        assert reply.status in (200, 201), reply.data
        return reply.json()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def raw(self, request_line, *headers, body=b""):
        """Send exactly these bytes, and return every byte of the reply."""
        with self.connect() as connection, connection.makefile("rb") as replies:
            connection.sendall(b"\r\n".join([request_line + b" HTTP/1.1", b"Connection: close", *headers, b"", body]))
            return replies.read()
