"""A small file that claims huge sizes is refused quickly, by a server that has little memory."""

import contextlib
import struct

import page_encodings as enc
import pytest
from clusters import Cluster
from conftest import Database
from loopback_proxy import Proxy
from parquet_schema import REPEATED, REQUIRED, column, group
from parquet_writer import Layout, file_bytes, metadata_of
from thrift import I64, Raw, varint

MEMORY_CAP = 200 << 20
MOST = 2**31 - 1
INTEGERS, STRINGS = column("a", "int64", REQUIRED), column("a", "string", REQUIRED)


@pytest.fixture(scope="module")
def db():
    with contextlib.closing(
        Cluster(memory_cap=MEMORY_CAP, statement_timeout="5s", jit="off")
    ) as cluster:
        yield Database(host=cluster.host)


def file_of(field=INTEGERS, value=1, **layout):
    return file_bytes([field], [{"a": value}] * 3, Layout(**layout))


def with_footer(changes):
    return file_of(edit_footer=lambda footer: footer.update(changes))


def with_rows(count, field=INTEGERS, value=1, **layout):
    def edit(footer):
        footer[3] = footer[4][0][3] = metadata_of(footer)[5] = I64(count)

    return file_of(
        field,
        value,
        edit_footer=edit,
        edit_page_header=lambda header: header.get(5, {}).update({1: count}),
        **layout,
    )


def with_dictionary_of(count, field, value):
    return file_of(
        field,
        value,
        encoding=enc.DICTIONARY,
        edit_page_header=lambda header: header.get(7, {}).update({1: count}),
    )


def deep_schema():
    field = column("leaf", "int32")
    for _ in range(200):
        field = group("a", field)
    return file_of(field, None)


CLAIMS = {
    "footer length": lambda: file_of()[:-8] + struct.pack("<I", MOST) + b"PAR1",
    "schema elements": lambda: with_footer({2: Raw(9, b"\xfc" + varint(MOST))}),
    "row groups": lambda: with_footer({4: Raw(9, b"\xfc" + varint(MOST))}),
    "string length": lambda: with_footer({6: Raw(8, varint(MOST))}),
    "thrift depth": lambda: with_footer({99: Raw(12, b"\x1c" * 100_000)}),
    "schema depth": deep_schema,
    "children": lambda: file_of(edit_footer=lambda footer: footer[2][0].update({5: MOST})),
    "fixed length": lambda: file_of(
        column("a", "uuid"),
        bytes(16),
        edit_footer=lambda footer: footer[2][1].update({2: MOST, 10: None}),
    ),
    "stored page size": lambda: file_of(
        edit_page_header=lambda header: header.update({3: 900 << 20})
    ),
    **{
        f"expanded {codec} page": lambda codec=codec: file_of(
            STRINGS,
            "".join(map(str, range(999))),
            codec=codec,
            edit_page_header=lambda header: header.update({2: 900 << 20}),
        )
        for codec in enc.CODECS
        if codec != "none"
    },
    "integer dictionary": lambda: with_dictionary_of(2**26, INTEGERS, 1),
    "string dictionary": lambda: with_dictionary_of(2**26, STRINGS, "x"),
    "plain values": lambda: with_rows(MOST),
    "delta values": lambda: with_rows(MOST, encoding=enc.DELTA),
    "delta lengths": lambda: with_rows(MOST, STRINGS, "x", encoding=enc.DELTA_LENGTHS),
    "delta strings": lambda: with_rows(MOST, STRINGS, "x", encoding=enc.DELTA_PREFIXES),
    "split values": lambda: with_rows(MOST, encoding=enc.STREAMS),
    "levels": lambda: with_rows(MOST, column("a", "int32", REPEATED), [1, 2]),
    "packed levels": lambda: with_rows(MOST, column("a", "int32"), level_encoding=enc.BIT_PACKED),
}


def test_the_cap_is_in_force(db):
    assert db.error(f"SELECT length(repeat('x', {MEMORY_CAP}))")[0] == "53200"


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_huge_claim_is_a_data_error(db, claim):
    code, message = db.error(
        f"SELECT count(t.a::text) FROM {db.table(db.save(CLAIMS[claim]()), 'a text')} t"
    )
    assert code in ("XX001", "54000"), message


@pytest.mark.parametrize("codec", ["gzip", "zstd", "brotli"])
def test_a_true_claim_is_believed(db, codec):
    path = db.bundled(f"dense_{codec}.parquet")
    assert db.column(f"SELECT length(a) FROM {db.table(path)}") == [36 << 20]


def test_a_remote_object_may_claim_any_size(db):
    size, chunk = 10**17, I64(10**16)
    data = file_of(edit_footer=lambda footer: metadata_of(footer).update({7: chunk}))

    def answer(target, headers):
        first, last = headers["Range"].removeprefix("bytes=").split("-")
        length = int(last) - int(first) + 1 if first else int(last)
        start = int(first) if first else size - length
        body = data.rjust(length) if start + length == size else data[start:].ljust(length)
        return (
            206,
            {"Content-Range": f"bytes {start}-{start + length - 1}/{size}"},
            body,
        )

    with (
        contextlib.closing(Proxy(answer)) as web,
        db.settings({"parquet_fdw.remote_buffer_size": "1MB"}),
    ):
        assert db.column(f"SELECT a FROM {db.table(f'{web.url}/f')}") == [1, 1, 1]
