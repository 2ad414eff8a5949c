/* Expands compressed data that does not state its size, within MAX_METADATA_BYTES. */
#ifndef LAKE_STREAMS_H
#define LAKE_STREAMS_H

#include "base/buffer.h"

typedef enum StreamKind { STREAM_DEFLATE, STREAM_GZIP, STREAM_ZSTD } StreamKind;

/* The result is in `buffer`, whose content it replaces. Fails, naming `file`, on damaged data. */
Bytes stream_expand(StreamKind kind, Bytes stored, ByteBuffer *buffer, const char *file);

#endif
