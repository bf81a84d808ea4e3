"""A proxy of the tests' own, between the sidecar and the real cluster. It records requests and injects faults."""

import contextlib
import http.client
import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Seen(BaseHTTPRequestHandler):
    """One request. A fault is a function of this that answers it and returns True, or leaves it to the cluster."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    @property
    def is_window(self):
        return b'"stats":["antfacets"]' in self.body and b"antfacets-0" not in self.body  # which is a trial of keys

    @property
    def is_callers(self):
        return not self.is_window and "_field_caps" not in self.path

    def answer(self, status, body=b"", headers=(("Content-Type", "application/json"),)):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
        return True

    def ask_the_cluster(self):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.cluster_port)) as connection:
            headers = {
                k: v for k, v in self.headers.items() if k.lower() not in ("transfer-encoding", "content-length")
            }
            connection.request(self.command, self.path, self.body or None, headers)
            reply = connection.getresponse()
            return reply.status, reply.read(), reply.getheaders()

    def hang(self):
        """Say nothing until the test is over, or the sidecar hangs up."""
        self.close_connection = True
        self.connection.settimeout(0.05)
        over = self.server.over
        while not over.is_set():
            with contextlib.suppress(TimeoutError):
                if not self.connection.recv(1):
                    self.server.abandoned.append(self.path)
                    break
        return True

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()
        return True

    def log_message(self, *_):
        pass

    def _serve(self):
        self.path = self.requestline.split(" ")[1]  # http.server collapses a leading //
        self.body = self._read_body()
        if self.body is None:
            self.close_connection = True
            return
        self.server.seen.append(Record(self))
        if not self.server.fault(self):
            self.answer(*self.ask_the_cluster())

    def _read_body(self):
        """None if it was cut short."""
        if "Transfer-Encoding" not in self.headers:
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(length)
            return body if len(body) == length else None
        chunks = []
        while line := self.rfile.readline():
            chunks.append(self.rfile.read(int(line, 16) + 2)[:-2])
            if not chunks[-1]:
                return b"".join(chunks)
        return None


class Record:
    def __init__(self, seen):
        self.method, self.path, self.headers, self.body = seen.command, seen.path, seen.headers, seen.body
        self.is_window, self.is_callers, self.port = seen.is_window, seen.is_callers, seen.client_address[1]


class Gate(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, cluster, port=0, tls=None):
        super().__init__(("127.0.0.1", port), Seen)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.cluster_port = cluster.port
        self.connections = []
        self.over = threading.Event()
        self.clear()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.clear()
        self.drop_connections()

    def clear(self):
        self.over.set()
        self.over = threading.Event()
        self.fault = lambda _: False
        self.seen = []
        self.abandoned = []

    def drop_connections(self):
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def windows(self):
        """The search for each window's top hits. Others may follow it, for more of their text."""
        bodies = [json.loads(record.body) for record in self.seen if record.is_window]
        return [body for body in bodies if body["track_total_hits"]]

    def fields_read(self):
        """The names in the last search that asked for text."""
        return [json.loads(record.body) for record in self.seen if record.is_window][-1]["fields"]

    def callers(self):
        return [record for record in self.seen if record.is_callers]

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        pass  # the tests break connections on purpose
