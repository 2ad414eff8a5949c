/*
 * Reads chosen rows of one leaf of a nested column, with their levels. engine/file runs one reader
 * for each leaf of the column, and assembly.h then walks their results together.
 *
 * Such a leaf is stored as a series of entries, which here means pairs of levels and not the
 * entries of a dictionary. Each row has one or more. A repetition level of zero starts a new row,
 * and a higher one continues a list. Only an entry with the highest definition level has a value; a
 * lower level marks a NULL or an empty list somewhere above it.
 *
 * So a page's header does not tell how many rows the page holds, and a row may go on into the next
 * page. The reader finds rows by decoding the levels, a window of LEVEL_WINDOW entries at a time,
 * and counting the zeros. It knows that a row has ended only when it sees the start of the next
 * one, or the end of the chunk. Between calls it stands at the start of `next_row`.
 *
 * To reach another row, it jumps to that row's page if the chunk has an offset index, and then
 * decodes and drops the rows before it. Without an index it must do that for every row on the way,
 * from the start of the chunk if it has to go back. An index that leads into the middle of a row is
 * dropped.
 *
 * Dictionary codes are always looked up, so the results hold values.
 */
#ifndef PARQUET_RECORD_READER_H
#define PARQUET_RECORD_READER_H

#include "parquet/pages/chunk_cursor.h"

#define LEVEL_WINDOW 4096

/*
 * The rows that one call read, end to end. Each has one entry or more, and only the entries that
 * are not NULL have values.
 */
typedef struct LeafRecords {
    ByteBuffer repetitions, definitions; /* a byte for each entry */
    ByteBuffer values;                   /* in the form that leaf_form() names */
    uint32_t value_count;
    uint32_t *first_entry, *first_value; /* for each row, and one more for the end */
} LeafRecords;

typedef struct RecordReader {
    ChunkCursor cursor;
    int64_t next_row;
    int64_t entries_left; /* entries after the current page; ABSENT after a jump by the index */
    int32_t page_entries_left; /* entries of the current page that are not yet in the window */
    uint32_t window_at, window_size; /* the next entry in the two arrays below, and their end */
    uint8_t repetitions[LEVEL_WINDOW], definitions[LEVEL_WINDOW];
    LeafRecords records;
} RecordReader;

void record_reader_init(RecordReader *reader, ReadContext *context, Arena *arena);
void record_reader_open(RecordReader *reader, ChunkRef ref);

/* The result is valid until the next call or a reset of `scratch`. */
const LeafRecords *record_reader_read(RecordReader *reader, const RowSet *rows, Scratch *scratch);

#endif
