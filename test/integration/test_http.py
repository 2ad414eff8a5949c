"""Plain HTTP(S) addresses, and the faults that any remote server may show."""

import contextlib
import gzip
import itertools
import socket
import subprocess
import time
from collections import Counter
from email.utils import formatdate
from pathlib import Path

import pytest
from conftest import PARALLEL
from event_data import ROWS, event_file, numbers_file
from loopback_proxy import RESET, SHORT_BODY, SILENCE, Proxy, static_origin

CHECKSUM = "SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM {} t WHERE id % 4000 < 1500"


@pytest.fixture
def files():
    return {"/events": event_file(), "/small": numbers_file(1, 2), "/empty": b""}


@pytest.fixture
def web(files):
    with contextlib.closing(Proxy(static_origin(files))) as server:
        yield server


@pytest.fixture
def table(db, web):
    name = db.table(f"{web.url}/events", read_mode="range")
    web.take_requests()
    return name


@pytest.fixture(scope="module")
def checksum(db):
    return db.value(CHECKSUM.format(db.table(db.save(event_file()))))


def without(*names):
    return lambda request, status, headers, body: (
        status,
        {k: v for k, v in headers.items() if k not in names},
        body,
    )


def test_import_and_functions(db, web):
    db.run(f'IMPORT FOREIGN SCHEMA "{web.url}/small" FROM SERVER parquet INTO public')
    assert db.column("SELECT n FROM small") == [1, 2]
    assert db.value("SELECT num_rows FROM parquet_file_metadata(%s)", f"{web.url}/events") == ROWS
    assert db.error("SELECT * FROM parquet_schema(%s)", f"{web.url}/empty")[0] == "XX001"


@pytest.mark.parametrize(
    "fault",
    [
        RESET,
        SHORT_BODY,
        SILENCE,
        (429, {}, b""),
        (500, {}, b"?"),
        (503, {}, b"<Error><Code>SlowDown</Code></Error>"),
    ],
)
@pytest.mark.version_independent
def test_passing_faults_are_retried(db, web, table, checksum, fault):
    attempts = Counter()

    def fail_at_first(request):
        attempts[request.headers["Range"]] += 1
        return fault if attempts[request.headers["Range"]] == 1 else None

    web.fault = fail_at_first
    with db.settings({"parquet_fdw.remote_timeout": "300ms"} if fault == SILENCE else {}):
        if fault == SILENCE:
            assert db.value(f"SELECT name FROM {table} WHERE id = 77") == "n00077"
        else:
            assert db.value(CHECKSUM.format(table)) == checksum
    assert min(attempts.values()) >= 2


@pytest.mark.parametrize(
    ("fault", "words"), [((502, {}, b""), "status 502"), (SHORT_BODY, "remaining|missing")]
)
@pytest.mark.version_independent
def test_retries_are_bounded_and_back_off(db, web, table, fault, words):
    times = []
    web.fault = lambda request: times.append(time.monotonic()) or fault
    code, message = db.error(f"SELECT * FROM {table}")
    assert code == "58030"
    assert any(word in message for word in words.split("|"))
    assert len(times) == 6
    assert times[5] - times[4] > 0.7


@pytest.mark.parametrize("is_date", [False, True])
@pytest.mark.version_independent
def test_retry_after_is_obeyed(db, web, table, is_date):
    after = formatdate(time.time() + 2.5, usegmt=True) if is_date else "1"
    faults, started = [(429, {"Retry-After": after}, b"")], time.monotonic()
    web.fault = lambda request: faults.pop() if faults else None
    assert db.value(f"SELECT count(*) FROM {table}") == ROWS
    assert time.monotonic() - started > 0.99


@pytest.mark.version_independent
def test_throttling_is_waited_out_until_the_timeout(db, web, table):
    faults = [(503, {}, b"")] * 6
    web.fault = lambda request: faults.pop() if faults else None
    assert db.value(f"SELECT count(*) FROM {table}") == ROWS
    web.fault = lambda request: (503, {}, b"")
    with db.settings({"parquet_fdw.remote_timeout": "1s"}):
        assert "status 503" in db.error(f"SELECT count(*) FROM {table}")[1]


@pytest.mark.version_independent
def test_throttling_lowers_the_number_of_requests(db, web, files):
    files |= {f"/{i}": numbers_file(i) for i in range(64)}
    name = db.table(" ".join(f"{web.url}/{i}" for i in range(64)), "n int")
    web.delay, refused = 0.05, []
    web.fault = lambda request: refused.append(1) or (503, {}, b"") if web.in_flight > 4 else None
    with contextlib.closing(db.connect()) as connection:
        cursor = connection.cursor()
        cursor.execute(f"SELECT sum(n) FROM {name}")
        assert cursor.fetchall() == [(sum(range(64)),)]
    assert 0 < len(refused) < 200


@pytest.mark.parametrize("buffer", ["64MB", "1MB"])
def test_a_server_that_sends_only_the_start_of_a_range(db, web, files, checksum, buffer):
    def shorten(request):
        first, last = request.headers["Range"][6:].split("-")
        start = int(first) if first else len(files["/events"]) - int(last)
        end = int(last) if first else len(files["/events"]) - 1
        request.headers["Range"] = f"bytes={start}-{min(end, start + 50_000)}"

    web.fault = shorten
    with db.settings({"parquet_fdw.remote_buffer_size": buffer}):
        assert db.value(CHECKSUM.format(db.table(f"{web.url}/events"))) == checksum


def test_compressed_replies(db, web, files):
    files["/packed"] = gzip.compress(files["/small"])
    web.rewrite = lambda _, status, headers, body: (
        status,
        headers | {"Content-Encoding": "gzip"},
        body,
    )
    assert "compresses" in db.error(f"SELECT * FROM {db.table(f'{web.url}/packed', 'n int')}")[1]
    assert db.column(f"SELECT n FROM {db.table(f'{web.url}/small')}") == [1, 2]
    assert {request.headers["Accept-Encoding"] for request in web.requests} == {"identity"}


def test_a_scan_keeps_the_target_of_a_redirect(db, web, files, checksum):
    key = 1
    with contextlib.closing(
        Proxy(lambda *_: (302, {"Location": f"{web.url}/events?{key}"}, b""))
    ) as front:
        name = db.table(f"{front.url}/events", read_mode="range")
        front.take_requests()
        assert db.value(CHECKSUM.format(name)) == checksum
        assert len(front.take_requests()) == 1

        def expire(request):
            nonlocal key
            key = 2 if "If-Match" in request.headers else key
            return None if request.target.endswith(f"?{key}") else (403, {}, b"")

        web.fault = expire
        assert db.value(CHECKSUM.format(name)) == checksum
        assert len(front.take_requests()) > 1


@pytest.mark.version_independent
def test_tls_to_a_plain_server(db, web):
    code, text = db.error("SELECT * FROM parquet_schema(%s)", web.url.replace("http", "https"))
    assert (code, "plain HTTP" in text) == ("HV00N", True)


@pytest.mark.parametrize(("status", "code"), [(405, "58030"), (403, "42501"), (404, "58P01")])
def test_lasting_refusals_are_not_retried(db, web, table, status, code):
    web.fault = lambda request: (status, {}, b"")
    assert db.error(f"SELECT * FROM {table}")[0] == code
    assert len(web.take_requests()) == 1


@pytest.mark.parametrize("states_length", [True, False])
@pytest.mark.parametrize("padding", [0, 2**21])
def test_a_server_that_ignores_range(db, web, files, checksum, states_length, padding):
    data = event_file()
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    files["/padded"] = data[:footer] + bytes(padding) + data[footer:]
    web.states_length = states_length
    web.fault = lambda request: request.headers.pop("Range") and None
    table = db.table(f"{web.url}/padded", read_mode="range")
    assert db.value(CHECKSUM.format(table)) == checksum
    assert db.column(f"SELECT n FROM {db.table(f'{web.url}/small')}") == [1, 2]


@pytest.mark.parametrize("status", [400, 416, 501])
def test_a_server_that_refuses_a_tail(db, web, checksum, status):
    web.fault = lambda request: (status, {}, b"") if "=-" in request.headers["Range"] else None
    assert db.value(CHECKSUM.format(db.table(f"{web.url}/events"))) == checksum
    assert db.column(f"SELECT n FROM {db.table(f'{web.url}/small')}") == [1, 2]


@pytest.mark.parametrize("form", ["W/{}", "{bare}", ""])
def test_another_form_of_the_same_etag_is_no_change(db, web, table, checksum, form):
    def retag(request, status, headers, body):
        if "If-Match" in request.headers:
            headers = headers | {
                "Last-Modified": "today",
                "ETag": form.format(headers["ETag"], bare=headers["ETag"][1:-1]),
            }
        return status, headers, body

    web.rewrite = retag
    assert db.value(CHECKSUM.format(table)) == checksum


@pytest.mark.version_independent
def test_an_outage_that_has_ended_does_not_fail_a_slow_reader(db, web, table):
    refusals = Counter()

    def refuse_later_groups(request):
        first = request.headers["Range"][6:].split("-")[0]
        if first and int(first) > len(event_file()) / 2 and refusals[first] < 6:
            refusals[first] += 1
            return 503, {}, b""

    web.fault = refuse_later_groups
    db.run(f"BEGIN; DECLARE slow CURSOR FOR SELECT id FROM {table}")
    ids = []
    while len(ids) < ROWS / 2 and min(refusals.values(), default=0) < 6:
        ids += db.column("FETCH 2000 FROM slow")
        time.sleep(0.9)
    ids += db.column("FETCH ALL FROM slow")
    db.run("COMMIT")
    assert ids == list(range(ROWS))


def test_another_range_than_was_asked_for_is_an_error(db, web, table):
    def shift(request):
        if "If-Match" in request.headers:
            request.headers["Range"] = "bytes=5-900"

    web.fault = shift
    code, message = db.error(f"SELECT * FROM {table}")
    assert (code, "another range" in message) == ("58030", True)


@pytest.mark.parametrize("kind", ["strong", "ignored", "weak", "time"])
def test_a_change_in_mid_scan_is_an_error(db, web, files, kind):
    def retag(request, status, headers, body):
        tag = headers.pop("ETag", "")
        return (
            status,
            headers
            | {"weak": {"ETag": f"W/{tag}"}, "time": {"Last-Modified": tag[1:9]}}.get(
                kind, {"ETag": tag}
            ),
            body,
        )

    def change(request):
        if not request.headers["Range"].startswith("bytes=-"):
            files["/events"] = event_file().replace(b"n00001", b"n0000X")
            if kind == "ignored":
                del request.headers["If-Match"]

    web.rewrite, web.fault = retag, change
    table = db.table(f"{web.url}/events", "name text", read_mode="range")
    assert db.error(f"SELECT * FROM {table}")[0] == "55000"


@pytest.mark.parametrize("growth", [0, 1])
def test_without_an_etag_or_a_time_only_a_change_of_size_is_seen(db, web, files, growth):
    def change(request):
        if not request.headers["Range"].startswith("bytes=-"):
            files["/events"] = event_file().replace(b"n00001", b"n0000X") + bytes(growth)

    web.rewrite, web.fault = without("ETag"), change
    table = db.table(f"{web.url}/events", "name text", read_mode="range")
    query = f"SELECT name FROM {table} OFFSET 1 LIMIT 1"
    if growth:
        assert db.error(query)[0] == "55000"
    else:
        assert db.value(query) == "n0000X"


def test_without_an_etag_no_footer_is_cached(db, web, files):
    web.rewrite = without("ETag")
    table = db.table(f"{web.url}/small")
    assert db.column(f"SELECT n FROM {table} WHERE n < 5") == [1, 2]
    files["/small"] = numbers_file(8, 9)
    assert db.column(f"SELECT n FROM {table} WHERE n > 5") == [8, 9]


@pytest.mark.parametrize("mode", [{}, PARALLEL])
@pytest.mark.parametrize("fault", [SILENCE, (503, {"Retry-After": "10"}, b"")])
def test_waiting_can_be_cancelled(db, web, table, checksum, fault, mode):
    web.fault = lambda request: fault if "If-Match" in request.headers else None
    started = time.monotonic()
    with db.settings({**mode, "statement_timeout": "300ms"}):
        assert db.error(CHECKSUM.format(table))[0] == "57014"
    assert time.monotonic() - started < 5
    web.fault = lambda request: None
    assert db.value(CHECKSUM.format(table)) == checksum


def test_an_idle_cursor_outlasts_the_timeout(db, web, table):
    web.delay = 0.05
    db.run(
        f"BEGIN; SET LOCAL parquet_fdw.remote_timeout = '1s'; DECLARE rows CURSOR FOR SELECT id FROM {table}"
    )
    assert db.value("FETCH rows") == 0
    time.sleep(1.2)
    assert db.column("FETCH ALL FROM rows") == list(range(1, ROWS))
    db.run("COMMIT")
    assert max(Counter(request.headers["Range"] for request in web.take_requests()).values()) == 1


def test_redirects_carry_no_credentials_to_another_host(db, web, checksum):
    with contextlib.closing(Proxy(None)) as front:
        front.fault = lambda request: (
            302,
            {"Location": web.url.replace("127.0.0.1", "localhost") + "/events"},
            b"moved",
        )
        table = db.table(
            front.url.replace("//", "//me:hunter2@") + "/old?token=hunter3", read_mode="range"
        )
        assert db.value(CHECKSUM.format(table)) == checksum
        assert all("Authorization" in request.headers for request in front.take_requests())
    assert not any(
        "Authorization" in request.headers or "hunter" in str(request)
        for request in web.take_requests()
    )


@pytest.mark.parametrize("target", ["file://{file}", "ftp://127.0.0.1:{port}/small", "/again"])
def test_redirects_stay_on_http_and_end(db, web, target):
    location = target.format(file=db.save(numbers_file(1)), port=web.server_port)
    web.fault = lambda request: (307, {"Location": location}, b"")
    assert db.error("SELECT * FROM parquet_schema(%s)", f"{web.url}/small")[0] == "58030"
    assert len(web.take_requests()) == (6 if target == "/again" else 1)


def test_passwords_and_queries_are_never_shown(db, web, files):
    files["/bad"] = b"x" * 99
    columns = "n int, file text OPTIONS (source 'filename')"
    base = web.url.replace("//", "//me:hunter2@")
    table = db.table(f"{base}/small?a=b/hunter3=c/d", columns)
    with db.settings(PARALLEL):
        assert db.run(f"SELECT * FROM {table} WHERE n = 1") == [(1, f"{web.url}/small")]
    assert {request.target for request in web.take_requests()} == {"/small?a=b/hunter3=c/d"}
    assert "hunter" not in str(db.nodes(f"SELECT * FROM {table}", "ANALYZE, VERBOSE"))
    for name, scheme in itertools.product(["bad", "absent"], ["http", "ftp"]):
        address = f"{base}/{name}?hunter3".replace("http", scheme)
        message = db.error(f"SELECT * FROM {db.table(address, columns)}")[1]
        assert name in message
        assert "hunter" not in message


def test_a_failed_import_shows_no_address(db, web):
    db.run(
        f"CREATE FUNCTION signed(jsonb) RETURNS text[] LANGUAGE sql AS $$SELECT ARRAY['{web.url}/small?hunter2']$$"
    )
    code, message = db.error("SELECT import_parquet('t', 'absent', 'parquet', 'signed', '{}')")
    assert (code, "hunter" in message) == ("3F000", False)


def openssl(arguments):
    subprocess.run(["openssl", *arguments.split()], check=True, capture_output=True)


def loopback_certificate(stem, signer=""):
    """The files of a certificate and its key. Without `signer`, it signs itself."""
    certificate, key = f"{stem}.pem", f"{stem}.key"
    openssl(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test "
        f"-addext subjectAltName=IP:127.0.0.1 -out {certificate} -keyout {key} {signer}"
    )
    return certificate, key


def test_ca_file_replaces_the_authorities_of_the_system(db, files):
    """
    No authority of the system will sign for a test, so a namesake of one does. The refusal tells
    whether the real one was consulted: then the signature is wrong, and else the issuer is unknown.
    """
    real, namesake = Path("/etc/ssl/certs/ISRG_Root_X1.pem"), db.directory / "namesake"
    if not real.exists():
        pytest.skip(f"the system lacks {real}")
    openssl(f"genrsa -out {namesake}.key 2048")
    openssl(f"x509 -in {real} -signkey {namesake}.key -out {namesake}.pem")
    served = loopback_certificate(
        db.directory / "served", f"-CA {namesake}.pem -CAkey {namesake}.key"
    )
    unrelated, _ = loopback_certificate(db.directory / "unrelated")
    with contextlib.closing(Proxy(static_origin(files), served)) as secure:
        query = f"SELECT num_rows FROM parquet_file_metadata('{secure.url}/small', %s)"
        assert db.value(query, db.server(ca_file=f"{namesake}.pem")) == 2
        assert "signature" in db.error(query, "parquet")[1]
        assert "unable to get local issuer" in db.error(query, db.server(ca_file=unrelated))[1]


def test_certificates_are_verified(db, web, files):
    certificate, key = loopback_certificate(db.directory / "own")
    trusting = db.server(ca_file=certificate)
    with contextlib.closing(Proxy(static_origin(files), (certificate, key))) as secure:
        table = db.table(f"{secure.url}/events", server=trusting, read_mode="range")
        assert db.value(f"SELECT sum(id) FROM {table}") == ROWS * (ROWS - 1) / 2
        for url, server in (
            (secure.url, "parquet"),
            (secure.url.replace("127.0.0.1", "localhost"), trusting),
        ):
            code, message = db.error(
                "SELECT * FROM parquet_schema(%s, %s)", f"{url}/events", server
            )
            assert (code, "ca_file" in message) == ("HV00N", True)

        secure.fault = lambda request: (302, {"Location": f"{web.url}/events"}, b"")
        assert db.error(f"SELECT * FROM {table}")[0] == "58030"
        assert not web.take_requests()


def test_a_closed_port_says_what_to_change(db):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        server = db.server(endpoint=f"http://127.0.0.1:{reserved.getsockname()[1]}")
        code, message = db.error("SELECT * FROM parquet_schema('s3://b/f', %s)", server)
    assert (code, "endpoint" in message) == ("HV00N", True)
