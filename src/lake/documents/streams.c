#include "lake/documents/streams.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "lake/documents/limits.h"

#define STEP_BYTES (64 << 10)

typedef struct Handles {
    z_stream zlib;
    ZSTD_DCtx *zstd;
} Handles;

static void release_handles(void *argument) {
    Handles *handles = argument;
    inflateEnd(&handles->zlib);
    ZSTD_freeDCtx(handles->zstd);
}

static uint8_t *room_for_step(ByteBuffer *buffer, const char *file) {
    host_poll();
    if (buffer->size > MAX_METADATA_BYTES)
        host_fail(FAIL_LIMIT, place_of_file(file), "metadata expands to more than %d MB",
                  MAX_METADATA_BYTES >> 20);
    return buffer_extend(buffer, STEP_BYTES);
}

static bool expand_with_zlib(z_stream *stream, int window_bits, Bytes stored, ByteBuffer *buffer,
                             const char *file) {
    int status = inflateInit2(stream, window_bits);
    stream->next_in = stored.data;
    stream->avail_in = (uInt)stored.size;
    while (status == Z_OK) {
        stream->next_out = room_for_step(buffer, file);
        stream->avail_out = STEP_BYTES;
        status = inflate(stream, Z_NO_FLUSH);
        buffer->size -= stream->avail_out;
    }
    return status == Z_STREAM_END;
}

static bool expand_with_zstd(ZSTD_DCtx *context, Bytes stored, ByteBuffer *buffer,
                             const char *file) {
    ZSTD_inBuffer in = {stored.data, stored.size};
    while (context) {
        ZSTD_outBuffer out = {room_for_step(buffer, file), STEP_BYTES};
        size_t left = ZSTD_decompressStream(context, &out, &in);
        buffer->size -= out.size - out.pos;
        if (ZSTD_isError(left) || (in.pos == in.size && (left == 0 || out.pos < out.size)))
            return left == 0;
    }
    return false;
}

Bytes stream_expand(StreamKind kind, Bytes stored, ByteBuffer *buffer, const char *file) {
    Arena *arena = arena_create(buffer->arena, "parquet stream");
    Handles *handles = ARENA_NEW(arena, Handles, 1);
    arena_on_release(arena, release_handles, handles);
    buffer->size = 0;
    bool is_sound =
        kind == STREAM_ZSTD
            ? expand_with_zstd(handles->zstd = ZSTD_createDCtx(), stored, buffer, file)
            : expand_with_zlib(&handles->zlib, kind == STREAM_GZIP ? MAX_WBITS + 16 : -MAX_WBITS,
                               stored, buffer, file);
    arena_destroy(arena);
    if (!is_sound)
        host_fail(FAIL_CORRUPT, place_of_file(file), "invalid compressed data");
    return (Bytes){buffer->data, buffer->size};
}
