"""Servers on loopback that stand in for a model's provider and for Langfuse."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


@contextmanager
def serving(respond):
    """`respond(path, headers, body)` gives a status and what to send as JSON. Yields the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if self.headers["content-encoding"] == "gzip":
                body = gzip.decompress(body)
            status, reply = respond(self.path, self.headers, body)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode() if reply else b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Provider:
    """OpenAI's chat protocol. Each scripted reply is text, JSON as a dict, or an HTTP status."""

    def __init__(self):
        self.replies, self.requests = [], []

    def will_answer(self, sql, text):
        """What a small model says in a lookup that goes well."""
        self.replies += [{"route": "lookup"}, {"sql": sql}, text, {"answered": True}]

    def __call__(self, path, headers, body):
        self.requests.append(json.loads(body))
        reply = self.replies.pop(0)
        if isinstance(reply, int):
            return reply, {"error": {"message": "Not now."}}
        message = {
            "role": "assistant",
            "content": json.dumps(reply) if isinstance(reply, dict) else reply,
        }
        return 200, {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }


class Langfuse:
    def __init__(self):
        self.spans, self.scores, self.logins, self.received = [], [], set(), b""

    def __call__(self, path, headers, body):
        self.received += body
        self.logins.add(headers["authorization"])
        if path == "/api/public/otel/v1/traces":
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                self.spans += [span for scope in resource.scope_spans for span in scope.spans]
            return 200, None
        assert path == "/api/public/scores"
        self.scores += (scores := json.loads(body))
        return 202, {"message": f"Accepted {len(scores)}"}
