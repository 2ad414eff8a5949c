#include "parquet/write/page_writer.h"

#define ZLIB_CONST
#include <errno.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "parquet/format/limits.h"
#include "parquet/write/thrift_writer.h"

#define GZIP_HEADER (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8

typedef struct Compressors {
    int level;
    ZSTD_CCtx *zstd;
    z_stream zlib;
    bool has_zlib;
} Compressors;

static void release_handles(void *argument) {
    Compressors *compressors = argument;
    ZSTD_freeCCtx(compressors->zstd);
    if (compressors->has_zlib)
        deflateEnd(&compressors->zlib);
}

/* Each library is given room for its worst case, so it can fail only for lack of memory. */
static void require_success(bool has_succeeded) {
    if (has_succeeded)
        return;
    errno = ENOMEM;
    host_fail(FAIL_SYSTEM, place_of_file(NULL), "could not compress a page");
}

PageWriter *page_writer_create(Codec codec, int level, Arena *arena) {
    Compressors *compressors = ARENA_NEW(arena, Compressors, 1);
    compressors->level = level;
    arena_on_release(arena, release_handles, compressors);
    if (codec == CODEC_ZSTD)
        require_success((compressors->zstd = ZSTD_createCCtx()) != NULL);
    if (codec == CODEC_GZIP) {
        compressors->has_zlib =
            deflateInit2(&compressors->zlib, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                         GZIP_HEADER, ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
        require_success(compressors->has_zlib);
    }
    PageWriter *writer = ARENA_NEW(arena, PageWriter, 1);
    *writer =
        (PageWriter){codec, buffer_in(arena), buffer_in(arena), buffer_in(arena), compressors};
    return writer;
}

int codec_highest_level(Codec codec) {
    return codec == CODEC_ZSTD ? ZSTD_maxCLevel() : codec == CODEC_GZIP ? Z_BEST_COMPRESSION : 0;
}

static size_t compress_snappy(Bytes body, ByteBuffer *to) {
    size_t size = snappy_max_compressed_length(body.size);
    char *room = buffer_replace(to, size);
    require_success(snappy_compress((const char *)body.data, body.size, room, &size) == SNAPPY_OK);
    return size;
}

static size_t compress_zstd(Compressors *compressors, Bytes body, ByteBuffer *to) {
    size_t most = ZSTD_compressBound(body.size),
           size = ZSTD_compressCCtx(compressors->zstd, buffer_replace(to, most), most, body.data,
                                    body.size, compressors->level);
    require_success(!ZSTD_isError(size));
    return size;
}

static size_t compress_gzip(z_stream *stream, Bytes body, ByteBuffer *to) {
    require_success(deflateReset(stream) == Z_OK);
    stream->next_in = body.data;
    stream->avail_in = (uInt)body.size;
    stream->avail_out = (uInt)deflateBound(stream, body.size);
    stream->next_out = buffer_replace(to, stream->avail_out);
    require_success(deflate(stream, Z_FINISH) == Z_STREAM_END);
    return stream->total_out;
}

static Bytes compressed(PageWriter *writer, Bytes body) {
    ByteBuffer *to = &writer->compressed;
    if (writer->codec == CODEC_UNCOMPRESSED)
        return body;
    size_t size = writer->codec == CODEC_SNAPPY ? compress_snappy(body, to)
                  : writer->codec == CODEC_ZSTD
                      ? compress_zstd(writer->compressors, body, to)
                      : compress_gzip(&writer->compressors->zlib, body, to);
    return (Bytes){to->data, size};
}

static void require_readable_size(size_t size, Place place) {
    if (size > MAX_PAGE_BYTES)
        host_fail(FAIL_LIMIT, place, "cannot write a value of over %d MB", MAX_PAGE_BYTES >> 20);
}

/* The numbers are the ids of PageHeader, DataPageHeader and DictionaryPageHeader. */
size_t page_write(PageWriter *writer, NewPage page, ByteBuffer *to, Place place) {
    host_poll();
    require_readable_size(page.body.size, place);
    Bytes stored = compressed(writer, page.body);
    require_readable_size(stored.size, place);

    size_t start = to->size;
    ThriftStruct header = thrift_struct_in(to);
    thrift_put_i32(&header, 1, page.type);
    thrift_put_i32(&header, 2, (int32_t)page.body.size);
    thrift_put_i32(&header, 3, (int32_t)stored.size);
    thrift_put_i32(&header, 4, (int32_t)crc32_z(0, stored.data, stored.size));
    ThriftStruct details = thrift_put_struct(&header, page.type == PAGE_DATA ? 5 : 7);
    thrift_put_i32(&details, 1, (int32_t)page.count);
    thrift_put_i32(&details, 2, page.encoding);
    if (page.type == PAGE_DATA) {
        thrift_put_i32(&details, 3, ENCODING_RLE);
        thrift_put_i32(&details, 4, ENCODING_RLE);
    }
    thrift_put_end(&details);
    thrift_put_end(&header);
    size_t header_size = to->size - start;
    buffer_append(to, stored.data, stored.size);
    return header_size + page.body.size;
}
