/*
 * Writes what describes a finished chunk: its entry in the footer, its page index and its Bloom
 * filter.
 */
#ifndef PARQUET_CHUNK_METADATA_H
#define PARQUET_CHUNK_METADATA_H

#include "base/source.h"
#include "parquet/write/column_writer.h"
#include "parquet/write/thrift_writer.h"

/* Each range has the size 0 if the chunk lacks that part. */
typedef struct ChunkPlacement {
    int64_t start; /* of its first page */
    FileRange bloom_filter;
} ChunkPlacement;

/* Appends a ColumnMetaData struct. */
void write_column_metadata(const ColumnWriter *column, ChunkPlacement placement, ByteBuffer *to);

/* Appends a ColumnIndex struct, or nothing if the chunk has no bounds. */
void write_column_index(const ColumnWriter *column, ByteBuffer *to);

/* Appends an OffsetIndex struct. */
void write_offset_index(const ColumnWriter *column, ChunkPlacement placement, ByteBuffer *to);

/* Appends a Bloom filter with its header, or nothing if none was asked for. */
void write_bloom_filter(const ColumnWriter *column, ByteBuffer *to);

#endif
