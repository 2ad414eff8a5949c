"""Amazon's credential services on loopback. Their keys are MinIO's, which also checks STS's signatures."""

import json
import time
from urllib.parse import parse_qs

from loopback_proxy import Proxy

ROLES = "/latest/meta-data/iam/security-credentials/"


class MockIdentity(Proxy):
    def __init__(self, minio):
        super().__init__(self.answer)
        self.minio, self.life, self.expiries, self.forms = minio, 3600, {}, []

    def issue(self):
        keys = self.minio.temporary_keys(["s3:*"], "s3://*")
        expiry = self.expiries[keys["session_token"]] = int(time.time()) + self.life
        return *keys.values(), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry))

    def as_json(self):
        names = "AccessKeyId", "SecretAccessKey", "Token", "Expiration"
        return 200, {}, json.dumps(dict(zip(names, self.issue()))).encode()

    def refuse_expired(self, request):
        """A fault for the proxy before MinIO."""
        if time.time() > self.expiries.get(request.headers.get("x-amz-security-token"), 2**40):
            return 400, {}, b"<Error><Code>ExpiredToken</Code></Error>"

    def sts(self, target, headers, body):
        self.forms.append(form := {k: v[0] for k, v in parse_qs(body.decode()).items()})
        if form["Action"] == "AssumeRole":
            return self.minio.forward(target, headers, "POST", body)
        if form["WebIdentityToken"] != "jw+t" or "Authorization" in headers:
            error = f"<Error><Code>InvalidIdentityToken</Code><Message>{form}</Message></Error>"
            return 400, {}, f"<ErrorResponse>{error}</ErrorResponse>".encode()
        names = "AccessKeyId", "SecretAccessKey", "SessionToken", "Expiration"
        keys = "".join(f"<{name}>{value}</{name}>" for name, value in zip(names, self.issue()))
        return (
            200,
            {},
            f"<Response><Result><Credentials>{keys}</Credentials></Result></Response>".encode(),
        )

    def answer(self, target, headers, method="GET", body=b""):
        if method == "POST":
            return self.sts(target, headers, body)
        if target == "/container":
            return self.as_json() if headers.get("Authorization") == "jw+t" else (401, {}, b"")
        if method == "PUT" and "X-aws-ec2-metadata-token-ttl-seconds" in headers:
            return 200, {}, b"session=="
        if headers.get("X-aws-ec2-metadata-token") != "session==":
            return 401, {}, b""
        return self.as_json() if target == f"{ROLES}db+role" else (200, {}, b"db+role\n")
