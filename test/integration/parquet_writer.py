"""A small Parquet writer that can produce every layout, and break any rule on request."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import page_encodings as enc
from parquet_schema import REPEATED, REQUIRED, shred
from thrift import I64, encode


@dataclass
class Layout:
    group_rows: int = 10**9
    page_entries: int = 10**9
    codec: str = "none"
    encoding: object = enc.PLAIN  # or a function of the leaf
    dictionary_pages: int = 10**9  # after these, pages fall back to PLAIN
    version: int = 1
    level_encoding: int = enc.RLE
    splits_rows: bool = False
    page_index: bool = False
    bloom: bool = False
    checksums: bool = False
    encoding_stats: bool = True
    nan_counts: bool = False
    created_by: str = "parquet-cpp-arrow version 20.0.0"
    key_values: dict = None
    edit_footer: Callable = None
    edit_page_header: Callable = None
    edit_indexes: Callable = None


def statistics(leaf, entries, layout):
    values = [value for _, _, value in entries if value is not None]
    ordered = [
        value.encode() if isinstance(value, str) else value for value in values if value == value
    ]
    result = {3: I64(len(entries) - len(values))}
    if ordered:
        result[5], result[6] = (
            enc.stored(leaf.physical, leaf.physical_value(f(ordered))) for f in (max, min)
        )
    if layout.nan_counts and leaf.physical in (enc.FLOAT, enc.DOUBLE):
        result[9] = I64(len(values) - len(ordered))
    return result


def split_into_pages(entries, layout):
    pages = []
    for entry in entries:
        if not pages or (
            len(pages[-1]) >= layout.page_entries and (entry[0] == 0 or layout.splits_rows)
        ):
            pages.append([])
        pages[-1].append(entry)
    return pages


class ChunkWriter:
    def __init__(self, out, path, rows, layout):
        self.out, self.path, self.leaf, self.layout = out, path, path[-1], layout
        self.entries = [entry for row in rows for entry in shred(path, row)]
        self.pages = split_into_pages(self.entries, layout)
        self.encoding = layout.encoding(self.leaf) if callable(layout.encoding) else layout.encoding
        self.codes, self.locations, self.encodings, self.expanded = {}, [], [], 0

    def values(self, entries):
        return [self.leaf.physical_value(value) for _, _, value in entries if value is not None]

    def write_page(self, kind, details, levels, data):
        body = levels + enc.CODECS[self.layout.codec][1](data)
        checksum = enc.wrapped(zlib.crc32(body), 32) if self.layout.checksums else None
        header = {
            1: kind,
            2: len(levels + data),
            3: len(body),
            4: checksum,
            {0: 5, 2: 7, 3: 8}[kind]: details,
        }
        if self.layout.edit_page_header:
            self.layout.edit_page_header(header)
        self.out += encode(header) + body
        self.expanded += len(encode(header) + levels + data)

    def write_dictionary(self):
        entries = {}
        for page in self.pages[: self.layout.dictionary_pages]:
            entries.update(
                {enc.stored(self.leaf.physical, value): value for value in self.values(page)}
            )
        self.codes = {key: code for code, key in enumerate(entries)}
        self.write_page(
            2,
            {1: len(entries), 2: 0},
            b"",
            enc.encode_values(self.leaf.physical, enc.PLAIN, list(entries.values())),
        )

    def levels(self, page, position, highest):
        levels, width = [entry[position] for entry in page], highest.bit_length()
        if highest == 0:
            return b""
        if self.layout.level_encoding == enc.BIT_PACKED:
            return enc.pack_bits_from_the_top(levels, width)
        return (
            enc.hybrid(levels, width)
            if self.layout.version == 2
            else enc.with_length(enc.hybrid(levels, width))
        )

    def write_data_page(self, page, encoding):
        values = self.values(page)
        if encoding == enc.DICTIONARY:
            width = max(len(self.codes) - 1, 0).bit_length()
            data = bytes([width]) + enc.hybrid(
                [self.codes[enc.stored(self.leaf.physical, v)] for v in values], width
            )
        else:
            data = enc.encode_values(self.leaf.physical, encoding, values)
        repetitions = self.levels(page, 0, sum(node.repetition == REPEATED for node in self.path))
        definitions = self.levels(page, 1, sum(node.repetition != REQUIRED for node in self.path))
        if self.layout.version == 1:
            details = {
                1: len(page),
                2: encoding,
                3: self.layout.level_encoding,
                4: self.layout.level_encoding,
            }
            self.write_page(0, details, b"", repetitions + definitions + data)
        else:
            details = {
                1: len(page),
                2: len(page) - len(values),
                3: sum(entry[0] == 0 for entry in page),
                4: encoding,
                5: len(definitions),
                6: len(repetitions),
            }
            self.write_page(3, details, repetitions + definitions, data)

    def write(self):
        start, first_row, uses_dictionary = len(self.out), 0, self.encoding == enc.DICTIONARY
        if uses_dictionary:
            self.write_dictionary()
        data_start = len(self.out)
        for index, page in enumerate(self.pages):
            offset = len(self.out)
            self.encodings.append(
                enc.PLAIN
                if uses_dictionary and index >= self.layout.dictionary_pages
                else self.encoding
            )
            self.write_data_page(page, self.encodings[-1])
            self.locations.append({1: I64(offset), 2: len(self.out) - offset, 3: I64(first_row)})
            first_row += sum(entry[0] == 0 for entry in page)

        kinds = sorted(set(self.encodings))
        metadata = {
            1: self.leaf.physical,
            2: kinds,
            3: [node.name for node in self.path],
            4: enc.CODECS[self.layout.codec][0],
            5: I64(len(self.entries)),
            6: I64(self.expanded),
            7: I64(len(self.out) - start),
            9: I64(data_start),
            11: I64(start) if uses_dictionary else None,
            12: statistics(self.leaf, self.entries, self.layout),
            13: [{1: 0, 2: kind, 3: self.encodings.count(kind)} for kind in kinds]
            if self.layout.encoding_stats
            else None,
        }
        chunk = {2: I64(0), 3: metadata}
        if self.layout.bloom:
            bits = enc.bloom_filter(
                {enc.stored(self.leaf.physical, v) for v in self.values(self.entries)}
            )
            metadata[14], metadata[15] = self.append(
                encode({1: len(bits), 2: {1: {}}, 3: {1: {}}, 4: {1: {}}}) + bits
            )
        return chunk

    def append(self, data):
        self.out += data
        return I64(len(self.out) - len(data)), len(data)

    def write_indexes(self, chunk):
        pages = [statistics(self.leaf, page, self.layout) for page in self.pages]
        all_null = [stats[3] == len(page) for stats, page in zip(pages, self.pages)]
        index = {
            1: all_null,
            2: [stats.get(6, b"") for stats in pages],
            3: [stats.get(5, b"") for stats in pages],
            4: 0,
            5: [stats[3] for stats in pages],
            8: [stats[9] for stats in pages] if pages and 9 in pages[0] else None,
        }
        if self.layout.edit_indexes:
            self.layout.edit_indexes(self.locations, index)
        chunk[4], chunk[5] = self.append(encode({1: self.locations}))
        # A page of nothing but NaN has no bounds, and then there may be no column index.
        if all(is_null or 6 in stats for is_null, stats in zip(all_null, pages)):
            chunk[6], chunk[7] = self.append(encode(index))


def file_bytes(fields, rows, layout):
    out, groups, written = bytearray(b"PAR1"), [], []
    paths = [path for field in fields for path in field.paths()]
    for first in range(0, len(rows), layout.group_rows):
        part = rows[first : first + layout.group_rows]
        writers = [ChunkWriter(out, path, part, layout) for path in paths]
        chunks = [writer.write() for writer in writers]
        written += zip(writers, chunks)
        groups.append({1: chunks, 2: I64(sum(chunk[3][6] for chunk in chunks)), 3: I64(len(part))})
    for writer, chunk in written if layout.page_index else ():
        writer.write_indexes(chunk)
    footer = {
        1: 1,
        2: [
            {4: "schema", 5: len(fields)},
            *(element for field in fields for element in field.elements()),
        ],
        3: I64(len(rows)),
        4: groups,
        5: layout.key_values and [{1: key, 2: value} for key, value in layout.key_values.items()],
        6: layout.created_by,
        7: [{1: {}} for _ in paths],
    }
    if layout.edit_footer:
        layout.edit_footer(footer)
    return bytes(out) + encode(footer) + struct.pack("<I", len(encode(footer))) + b"PAR1"


def metadata_of(footer, group=0, leaf=0):
    return footer[4][group][1][leaf][3]
