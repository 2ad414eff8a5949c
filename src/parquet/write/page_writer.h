/* Compresses a page through the system's libraries, and puts a header with a checksum before it. */
#ifndef PARQUET_PAGE_WRITER_H
#define PARQUET_PAGE_WRITER_H

#include "base/buffer.h"
#include "parquet/format/enums.h"

/* The columns and files of one statement share a PageWriter, since it keeps nothing of a page. */
typedef struct PageWriter {
    Codec codec;            /* none, Snappy, gzip or zstd */
    ByteBuffer body, codes; /* for the caller, who builds a page in these */
    ByteBuffer compressed;
    struct Compressors *compressors;
} PageWriter;

/* `level` is 0 for the codec's default. */
PageWriter *page_writer_create(Codec codec, int level, Arena *arena);

/* Returns the highest level of a codec, or 0 if it has no levels. */
int codec_highest_level(Codec codec);

typedef struct NewPage {
    PageType type; /* PAGE_DATA or PAGE_DICTIONARY */
    Encoding encoding;
    size_t count; /* of a dictionary's entries, or of a data page's values and NULLs */
    Bytes body;
} NewPage;

/* Appends the page, and returns the size that it would have without compression. */
size_t page_write(PageWriter *writer, NewPage page, ByteBuffer *to, Place place);

#endif
