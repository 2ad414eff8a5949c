"""What the tests of writing share."""

import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

from conftest import NUMBERS
from minio_server import REGION


def new_directory(db):
    """One that the server, which may run as another user, can write to."""
    path = db.directory / f"out{next(NUMBERS)}"
    path.mkdir()
    path.chmod(0o777)
    return path


def files_in(directory):
    """All files below it, hidden ones too."""
    return sorted(str(p.relative_to(directory)) for p in directory.rglob("*") if p.is_file())


def export(db, query, path, server=None, **options):
    call = "SELECT * FROM parquet_export(%s, %s, %s, %s)"
    return db.run(call, query, str(path), json.dumps(options, ensure_ascii=False), server)


def export_error(db, query, path, server=None, **options):
    call = "SELECT * FROM parquet_export(%s, %s, %s, %s)"
    return db.error(call, query, str(path), json.dumps(options), server)


def s3_server(db, minio, endpoint=None):
    return db.server(minio.keys, endpoint=endpoint or minio.endpoint, region=REGION)


def left_in_bucket(minio, bucket):
    """The numbers of its objects, and of its unfinished uploads."""
    path = bucket.removeprefix("s3:/")
    return (
        minio.signed("GET", path, query="list-type=2").count(b"<Key>"),
        minio.signed("GET", path, query="uploads=").count(b"<UploadId>"),
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def waits_for_lock(db, connection):
    return db.value("SELECT pg_blocking_pids(%s) <> '{}'", connection.get_backend_pid())


@contextlib.contextmanager
def running(db, statement):
    """Starts a statement in a connection of its own. Gives that, and a future of its outcome."""
    with contextlib.closing(db.connect()) as connection, ThreadPoolExecutor(1) as pool:
        yield connection, pool.submit(connection.cursor().execute, statement)
