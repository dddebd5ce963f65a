#!/usr/bin/env python3
"""A proxy on loopback for the lab's API server, which fails every page of a list but the first.

usage: proxy.py SERVER CERTIFICATE TOKEN
It prints its own address.
"""
import http.client
import http.server
import json
import ssl
import sys
from urllib.parse import parse_qs, urlsplit

SERVER, CERTIFICATE, TOKEN = sys.argv[1:]
FAILURE = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 500,
           "reason": "InternalError", "message": "etcdserver: request timed out"}


class Proxy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if "continue" in parse_qs(urlsplit(self.path).query):
            self.answer(500, "application/json", json.dumps(FAILURE).encode())
            return
        trust = ssl.create_default_context(cafile=CERTIFICATE)
        server = http.client.HTTPSConnection(urlsplit(SERVER).netloc, context=trust)
        server.request("GET", self.path, headers={"Accept": self.headers["Accept"],
                                                  "Authorization": f"Bearer {TOKEN}"})
        reply = server.getresponse()
        self.answer(reply.status, reply.headers["Content-Type"], reply.read())

    def answer(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
    print(f"http://127.0.0.1:{proxy.server_port}", flush=True)
    proxy.serve_forever()
