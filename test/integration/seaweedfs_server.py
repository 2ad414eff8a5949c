"""A throwaway SeaweedFS on loopback, which is S3 and an Iceberg REST catalog."""

import http.client
import json
import socket
import subprocess
import tempfile
import time

from minio_server import free_port

PARTS = ["master", "volume", "filer", "s3", "admin"]
BUCKET = "warehouse"
KEYS = {"access_key_id": "tester", "secret_access_key": "secret"}


class Seaweed:
    def __init__(self, program):
        self.directory = tempfile.TemporaryDirectory()
        names = [f"{part}.port{kind}" for part in PARTS for kind in ("", ".grpc")]
        ports = set()
        while len(ports) <= len(names):
            ports.add(free_port())
        self.ports = dict(zip([*names, "s3.port.iceberg"], ports))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.catalog = f"http://127.0.0.1:{self.ports['s3.port.iceberg']}"
        flags = self.ports | {"dir": self.directory.name, "ip": "127.0.0.1", "ip.bind": "127.0.0.1"}
        flags |= dict.fromkeys(["master.telemetry", "webdav", "admin.ui"], "false")
        self.process = subprocess.Popen(
            [program, "mini", *(f"-{name}={value}" for name, value in flags.items())],
            env={"HOME": self.directory.name} | {f"AWS_{k.upper()}": v for k, v in KEYS.items()},
            cwd=self.directory.name,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        deadline = time.monotonic() + 90
        while not self.has_bucket():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.close()
                raise RuntimeError("SeaweedFS did not start")
            time.sleep(0.2)

    def has_bucket(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.ports["s3.port"], timeout=10)
        headers = {
            "X-Amz-Target": "S3Tables.CreateTableBucket",
            "Content-Type": "application/x-amz-json-1.1",
        }
        try:
            socket.create_connection(("127.0.0.1", self.ports["s3.port.iceberg"])).close()
            connection.request("POST", "/", json.dumps({"name": BUCKET}), headers)
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.directory.cleanup()
