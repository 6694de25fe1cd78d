"""An HTTP proxy that leads every request to one port on loopback, whatever host it names."""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import quote

PASSWORD = "p@ss word"
AUTHORIZATION = b"Basic " + base64.b64encode(f"builder:{PASSWORD}".encode())


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (byte := self.request.recv(1)):
                return
            head += byte
        self.server.heads.append(head.decode())
        if AUTHORIZATION not in head:
            self.request.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.port)) as farm:
            if head.startswith(b"CONNECT "):
                self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                method, url, rest = head.split(b" ", 2)
                farm.sendall(b"%s /%s %s" % (method, url.split(b"/", 3)[3], rest))
            other = {farm: self.request, self.request: farm}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Relay)
        self.port = None
        self.heads = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def env(self, password=PASSWORD):
        url = f"http://builder:{quote(password)}@127.0.0.1:{self.server_address[1]}"
        return {"http_proxy": url, "https_proxy": url, "no_proxy": "other.test, .arm.test"}
