"""Further PostgreSQL clusters beside the one that scripts/with-server starts."""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path


class Cluster:
    """Listens only on a socket in `host`. With `primary`, it is a hot standby of that cluster."""

    def __init__(self, primary=None, environment=None, memory_cap=None, file_cap=None, **settings):
        self.host = tempfile.mkdtemp(dir=os.environ["SCRATCH"])
        self.data, self.log = f"{self.host}/data", Path(self.host, "log")
        self.identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.host, nobody.pw_uid, nobody.pw_gid)
        self.environment = os.environ | (environment or {})
        # scripts/test-libcurl sets this.
        if libraries := os.environ.get("EXPECTED_LIBCURL"):
            self.environment["LD_LIBRARY_PATH"] = libraries
        self.prefix = ["prlimit", f"--data={memory_cap}"] if memory_cap else []
        self.prefix += ["prlimit", f"--fsize={file_cap}"] if file_cap else []
        if primary:
            self.call(
                "pg_basebackup",
                "-D",
                self.data,
                "-h",
                primary.host,
                "-R",
                "-c",
                "fast",
                "--no-sync",
            )
        else:
            self.call(
                "initdb",
                "-D",
                self.data,
                "-U",
                "postgres",
                "-A",
                "trust",
                "--locale",
                "C",
                "--no-sync",
            )
        settings |= {"unix_socket_directories": self.host, "listen_addresses": "", "fsync": "off"}
        options = " ".join(f"-c {name}={value}" for name, value in settings.items())
        self.call("pg_ctl", "-D", self.data, "-l", str(self.log), "-o", options, "--wait", "start")
        self.first_environment = self.environment

    def restart(self, environment):
        self.environment = self.first_environment | environment
        self.call("pg_ctl", "-D", self.data, "-l", str(self.log), "--wait", "restart")

    def call(self, program, *arguments):
        path = shutil.which(program, path=f"{os.environ['SERVER_BIN']}:{os.environ['PATH']}")
        subprocess.run(
            [*self.prefix, path, *arguments],
            check=True,
            cwd="/",
            env=self.environment,
            stdout=subprocess.DEVNULL,
            **self.identity,
        )

    def close(self):
        self.call("pg_ctl", "-D", self.data, "-m", "immediate", "stop")
        log = self.log.read_text(errors="replace")
        shutil.rmtree(self.host)
        assert not re.search("terminated by signal|TRAP:", log)
