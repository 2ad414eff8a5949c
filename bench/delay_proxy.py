"""A TCP relay on loopback that holds each request back, as a distant server would."""

import contextlib
import fcntl
import multiprocessing
import os
import socket
import threading
import time

PIPE_BYTES = 1 << 20


class DelayProxy:
    """Runs in a process of its own, and moves replies within the kernel, so that it costs little."""

    def __init__(self, upstream_port: int, delay_seconds: float) -> None:
        self.upstream_port, self.delay_seconds = upstream_port, delay_seconds
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port: int = self.listener.getsockname()[1]
        self.requests = multiprocessing.Value("q")
        self.process = multiprocessing.get_context("fork").Process(target=self.serve, daemon=True)
        self.process.start()

    def close(self) -> None:
        self.process.kill()
        self.listener.close()

    def serve(self) -> None:
        while True:
            client, _ = self.listener.accept()
            server = socket.create_connection(("127.0.0.1", self.upstream_port))
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for relay in self.relay_requests, self.relay_replies:
                threading.Thread(target=relay, args=(client, server), daemon=True).start()

    def relay_requests(self, client: socket.socket, server: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while request := client.recv(1 << 16):
                with self.requests.get_lock():
                    self.requests.value += request.count(b" HTTP/1.1\r\n")
                time.sleep(self.delay_seconds)
                server.sendall(request)
        with contextlib.suppress(OSError):
            server.shutdown(socket.SHUT_RDWR)

    @staticmethod
    def relay_replies(client: socket.socket, server: socket.socket) -> None:
        outlet, inlet = os.pipe()
        with contextlib.suppress(OSError):
            fcntl.fcntl(inlet, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        with contextlib.suppress(OSError):
            while size := os.splice(server.fileno(), inlet, PIPE_BYTES):
                while size:
                    size -= os.splice(outlet, client.fileno(), size)
        with contextlib.suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
        os.close(outlet)
        os.close(inlet)
