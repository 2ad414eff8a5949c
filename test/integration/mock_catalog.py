"""An Iceberg REST catalog on loopback, with OAuth2, a prefix, paged listings and lent keys."""

import json
from urllib.parse import parse_qs, unquote, urlsplit

from delta_tables import ids
from iceberg_tables import IcebergTable, field, upload
from loopback_proxy import Proxy
from minio_server import REGION


def reply(body, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(body).encode()


def as_settings(keys):
    return {f"s3.{name.replace('_', '-')}": value for name, value in keys.items()}


class MockCatalog(Proxy):
    def __init__(self, minio):
        super().__init__(self.answer)
        self.minio, self.tables, self.tokens = minio, {}, {"fixed"}
        self.storage = {"s3.endpoint": minio.endpoint, "client.region": REGION}
        self.lend = lambda location: as_settings(
            minio.temporary_keys(["s3:GetObject"], f"{location}/*")
        )

    def add(self, name, root, rows):
        """The name is a tuple of its parts, or has dots between them."""
        table = IcebergTable(root, [field(1, "id", "long")], location=f"{self.minio.bucket()}/t")
        self.tables[tuple(name.split(".")) if isinstance(name, str) else name] = table
        self.append(table, ids(0, rows))
        return table

    def append(self, table, rows):
        table.append(rows)
        upload(self.minio, table.root, table.location)

    def grant(self, form):
        if form["client_secret"] != ["a&b"]:
            return reply({"error": "invalid_client", "error_description": str(form)}, 401)
        self.tokens.add(token := f"token{len(self.requests)}")
        return reply({"access_token": token, "expires_in": 3600})

    def load(self, table):
        lent = self.lend(table.location)
        credentials = [
            {"prefix": "s3://", "config": {}},
            {"prefix": table.location, "config": lent},
        ]
        return reply(
            {"metadata": table.metadata, "config": self.storage, "storage-credentials": credentials}
        )

    def answer(self, target, headers, method="GET", body=b""):
        address = urlsplit(target)
        if method == "POST":
            return self.grant(parse_qs(body.decode()))
        if headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            return reply({"error": {"type": "NotAuthorizedException"}}, 401)
        if address.path == "/v1/config":
            return reply({"defaults": {}, "overrides": {"prefix": "house%2F1"}})
        namespace, _, *name = map(
            unquote, address.path.removeprefix("/v1/house%2F1/namespaces/").split("/")
        )
        levels = tuple(namespace.split("\x1f"))
        if name and (*levels, *name) in self.tables:
            return self.load(self.tables[(*levels, *name)])
        names = [key[-1] for key in self.tables if key[:-1] == levels]
        if name or not names:
            return reply({"error": {"type": "NoSuchTableException"}}, 404)
        at = int(parse_qs(address.query).get("pageToken", [0])[0])
        more = str(at + 1) if at + 1 < len(names) else None
        return reply({"identifiers": [{"name": names[at]}], "next-page-token": more})
