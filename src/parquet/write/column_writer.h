/*
 * Builds one chunk in memory. Values are only appended as they come. When a page is full, its
 * bounds, codes and compression are each worked out in one loop.
 *
 * A chunk starts with its dictionary on trial, and holds its pages back. Once values are seen to
 * repeat, all pages are written as codes. If the dictionary fills up before that, or the chunk
 * ends, it is dropped. If it fills up later, the remaining pages are PLAIN.
 */
#ifndef PARQUET_COLUMN_WRITER_H
#define PARQUET_COLUMN_WRITER_H

#include "parquet/write/dictionary_builder.h"
#include "parquet/write/page_writer.h"
#include "parquet/write/value_bounds.h"

/* A page ends after the row that reaches either of these. */
#define PAGE_ROWS 20000
#define PAGE_BYTES (1 << 20)

typedef struct PageRecord {
    int64_t first_row;
    size_t entry_count; /* of values and NULLs */
    size_t value_count, value_bytes;
    ValueBounds bounds;
    /* These are set when the page is written. */
    Encoding encoding;
    size_t stored_size;
} PageRecord;

typedef enum DictionaryState { ON_TRIAL, IN_USE, OUT_OF_USE } DictionaryState;

typedef struct ColumnWriter {
    /* These have the pages that are held back, and then the open one. A level takes a byte. */
    ByteBuffer values, definitions, repetitions;
    size_t page_ends_at; /* in bytes of values and definitions */
    uint32_t page_rows;
    uint8_t max_definition;
    bool is_repeated;

    const SchemaNode *leaf;
    PageWriter *page_writer;
    Place place;
    int64_t row_count; /* of the closed pages, as are the next three */
    size_t held_entries, held_bytes, value_count;
    DictionaryState dictionary_state;
    DictionaryBuilder dictionary;
    bool has_bloom_filter;
    ByteBuffer hashes; /* of uint64_t, for the Bloom filter */

    ByteBuffer pages; /* of PageRecord */
    size_t written_page_count;
    ByteBuffer dictionary_page, data_pages; /* as the file stores them */
    size_t uncompressed_size;
} ColumnWriter;

ColumnWriter column_writer_for(const SchemaNode *leaf, PageWriter *page_writer,
                               bool has_bloom_filter, Place place, Arena *arena);

/* Adds an entry without a value: a NULL, or an empty list, at that definition level. */
ALWAYS_INLINE void column_add_null(ColumnWriter *column, uint8_t repetition, uint8_t definition) {
    *BUFFER_PUSH(&column->definitions, uint8_t) = definition;
    if (column->is_repeated)
        *BUFFER_PUSH(&column->repetitions, uint8_t) = repetition;
}

/* Adds a value of a leaf of fixed width, as Parquet stores it. A boolean is a byte of 0 or 1. */
ALWAYS_INLINE void column_add_fixed(ColumnWriter *column, uint8_t repetition, const void *value,
                                    size_t width) {
    column_add_null(column, repetition, column->max_definition);
    memcpy(buffer_extend(&column->values, width), value, width);
}

/* Adds a BYTE_ARRAY, which must be shorter than 4 GB. */
ALWAYS_INLINE void column_add_bytes(ColumnWriter *column, uint8_t repetition, Bytes value) {
    column_add_fixed(column, repetition, &(uint32_t){(uint32_t)value.size}, sizeof(uint32_t));
    buffer_append(&column->values, value.data, value.size);
}

void column_close_page(ColumnWriter *column);

ALWAYS_INLINE void column_end_row(ColumnWriter *column) {
    if (RARELY(++column->page_rows == PAGE_ROWS ||
               column->values.size + column->definitions.size >= column->page_ends_at))
        column_close_page(column);
}

/* Writes all pages. No value may be added afterwards. */
void column_finish(ColumnWriter *column);

/* Returns the size of the chunk so far, with what is not yet compressed at its full size. */
size_t column_size(const ColumnWriter *column);

/* Returns the memory that the chunk needs beside that. */
size_t column_working_memory(const ColumnWriter *column);

#endif
