"""A proxy before PostgreSQL that drops notifications, as a transaction pooler does."""

import socket
import threading
from contextlib import suppress

NOTIFICATION = b"A"


class DeafLink:
    def __init__(self, postgres):
        self._server = ("127.0.0.1", postgres.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        address = postgres.url.replace(f":{postgres.port}/", f":{self._listener.getsockname()[1]}/")
        self.url = f"{address}?sslmode=disable&gssencmode=disable"
        self.dropped = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(self._server)
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for carry in (self._carry_requests, self._carry_replies):
                    threading.Thread(target=carry, args=(client, server), daemon=True).start()

    def _carry_requests(self, client, server):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                server.sendall(data)
            server.shutdown(socket.SHUT_WR)

    def _carry_replies(self, client, server):
        """Each is a letter, and a length that counts its own four bytes."""
        with suppress(OSError), client, server, server.makefile("rb") as replies:
            while head := replies.read(5):
                body = replies.read(int.from_bytes(head[1:], "big") - 4)
                if head.startswith(NOTIFICATION):
                    self.dropped += 1
                else:
                    client.sendall(head + body)
            client.shutdown(socket.SHUT_RDWR)
