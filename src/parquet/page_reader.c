#include "parquet/page_reader.h"

#include <zlib.h>

#include "parquet/limits.h"
#include "parquet/writers.h"

#define MOST_READ_AHEAD (64 << 10)
#define OMITTED_HEADER_BYTES 100

void page_reader_open(PageReader *reader, ChunkRef ref, Place place) {
    const ColumnChunk *chunk = chunk_of(ref);
    if (chunk->is_encrypted)
        host_fail(FAIL_UNSUPPORTED, place, "cannot read an encrypted column");
    if (chunk->is_in_other_file)
        host_fail(FAIL_UNSUPPORTED, place,
                  "cannot read a column chunk that is stored in another file");
    if (leaf_of(ref)->physical > PHYSICAL_FIXED_BYTES)
        host_fail(FAIL_UNSUPPORTED, place, "cannot read physical type %d", leaf_of(ref)->physical);

    int64_t data_end = ref.footer->range.offset;
    reader->ref = ref;
    reader->place = place;
    reader->start = chunk_start(chunk);
    if (reader->start < MAGIC_BYTES || reader->start >= data_end)
        host_fail(FAIL_CORRUPT, place, "column chunk lies outside the data");
    int64_t size = LESSER(chunk->compressed_size, data_end) +
                   (ref.footer->quirks & QUIRK_SHORT_CHUNK_SIZE ? OMITTED_HEADER_BYTES : 0);
    reader->end = LESSER(reader->start + size, data_end);
    reader->window.size = 0;
    reader->window_offset = 0;
    reader->read_ahead = 0;
}

/* At least `size` bytes at `offset`, which the caller has checked to lie before the footer. */
static Bytes fetch_into_window(PageReader *reader, int64_t offset, size_t size) {
    Source *source = reader->ref.source;
    if (source->memory)
        return (Bytes){source->memory + offset, size};

    int64_t held = reader->window_offset + (int64_t)reader->window.size - offset;
    if (offset < reader->window_offset || held < (int64_t)size) {
        /* A remote file has fetched what is needed, and would have to fetch more. */
        size_t ahead = source_is_remote(source) ? 0 : reader->read_ahead;
        int64_t wanted = LESSER((int64_t)(size + ahead), reader->end - offset);
        held = GREATER(wanted, (int64_t)size);
        source_read(source, offset, (size_t)held, buffer_replace(&reader->window, (size_t)held));
        reader->window_offset = offset;
    }
    return (Bytes){reader->window.data + (offset - reader->window_offset), (size_t)held};
}

ParquetPageHeader page_reader_header(PageReader *reader, int64_t offset) {
    if (offset >= reader->end)
        host_fail(FAIL_CORRUPT, reader->place, "column chunk ends before its last value");
    int64_t available = reader->ref.footer->range.offset - offset;
    int64_t longest = LESSER(reader->end - offset, MAX_PAGE_HEADER_BYTES);

    /* Statistics in a header can make it any length. */
    ParquetPageHeader header;
    HeaderVerdict verdict;
    for (int64_t size = HEADER_PROBE_BYTES;; size *= 8) {
        verdict = page_header_parse(
            &header, fetch_into_window(reader, offset, (size_t)LESSER(size, longest)));
        if (verdict != HEADER_INVALID_OR_CUT_SHORT || size >= longest)
            break;
    }
    if (verdict != HEADER_SOUND)
        host_fail(FAIL_CORRUPT, reader->place, "invalid page header");
    if (header.stored_size > available - header.header_size)
        host_fail(FAIL_CORRUPT, reader->place, "page runs past the end of the data");
    return header;
}

static Bytes fetch_body(PageReader *reader, int64_t offset, size_t size, ByteBuffer *large_page) {
    Source *source = reader->ref.source;
    if (source->memory || size <= SMALL_PAGE_BYTES) {
        /* Grows while small pages are read, so that a look-up stays cheap and a scan makes few
         * calls. */
        Bytes body = {fetch_into_window(reader, offset, size).data, size};
        reader->read_ahead =
            LESSER(2 * reader->read_ahead + size + HEADER_PROBE_BYTES, MOST_READ_AHEAD);
        return body;
    }
    reader->read_ahead = 0;
    source_read(source, offset, size, buffer_replace(large_page, size));
    return (Bytes){large_page->data, size};
}

static int codec_of_page(const PageReader *reader, const ParquetPageHeader *header) {
    bool is_compressed =
        header->is_compressed || (reader->ref.footer->quirks & QUIRK_V2_ALWAYS_COMPRESSED);
    return is_compressed ? chunk_of(reader->ref)->codec : CODEC_UNCOMPRESSED;
}

static size_t level_bytes_of(const ParquetPageHeader *header) {
    return (size_t)header->definition_size + (size_t)header->repetition_size;
}

static size_t expanded_size_of(const ParquetPageHeader *header, int codec) {
    return (size_t)(codec == CODEC_UNCOMPRESSED ? header->stored_size : header->expanded_size);
}

Bytes page_reader_stored(PageReader *reader, int64_t offset, const ParquetPageHeader *header,
                         ByteBuffer *buffer) {
    int codec = codec_of_page(reader, header);
    size_t stored_size = (size_t)header->stored_size, size = expanded_size_of(header, codec);
    host_poll();
    codec_check_sizes(codec, stored_size - level_bytes_of(header), size - level_bytes_of(header),
                      reader->place);
    if (GREATER(size, stored_size) > MAX_PAGE_BYTES)
        host_fail(FAIL_LIMIT, reader->place, "page is larger than %d MB", MAX_PAGE_BYTES >> 20);

    Bytes stored = fetch_body(reader, offset + header->header_size, stored_size, buffer);
    if (header->has_checksum && reader->context->verify_checksums &&
        crc32(0, stored.data, (uInt)stored.size) != header->checksum)
        host_fail(FAIL_BAD_CHECKSUM, reader->place, "page checksum mismatch");
    return stored;
}

Bytes page_reader_body(PageReader *reader, int64_t offset, const ParquetPageHeader *header,
                       ByteBuffer *buffer) {
    ReadContext *context = reader->context;
    int codec = codec_of_page(reader, header);
    size_t size = expanded_size_of(header, codec), level_bytes = level_bytes_of(header);
    Bytes stored = page_reader_stored(reader, offset, header,
                                      codec == CODEC_UNCOMPRESSED ? buffer : &context->stored_page);
    if (codec == CODEC_UNCOMPRESSED && (reader->ref.source->memory || stored.data == buffer->data))
        return stored;

    /* A version 2 page keeps its levels uncompressed, in front. */
    codec_prove_size(context->decompressor, codec, bytes_after(stored, level_bytes),
                     size - level_bytes, buffer, reader->place);
    uint8_t *page = buffer_replace(buffer, size);
    memcpy(page, stored.data, level_bytes);
    decompress(context->decompressor, codec, bytes_after(stored, level_bytes), page + level_bytes,
               size - level_bytes, reader->place);
    return (Bytes){page, size};
}
