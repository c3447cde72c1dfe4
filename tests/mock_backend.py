"""A back end on loopback that records its requests."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def mock_backend():
    mock = SimpleNamespace(
        requests=[], status=200, answer=b"{}", received=threading.Event(), go=threading.Event()
    )
    mock.go.set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, content=body, body=json.loads(body or "null")
            )
            mock.requests.append(request)
            mock.received.set()
            mock.go.wait(30)
            with suppress(ConnectionError):
                self.send_response(mock.status)
                self.send_header("Set-Cookie", "caller=first")
                self.send_header("Content-Length", str(len(mock.answer)))
                self.end_headers()
                self.wfile.write(mock.answer)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        mock.url = f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.go.set()
            http.shutdown()
