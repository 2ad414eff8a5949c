/*
 * Writes one Parquet file to a sink, from start to end. The open row group is held in memory, and
 * so are the page indexes and the footer until the file is finished.
 *
 * For each row, add its entries to every one of `columns` and call file_writer_end_row(). The
 * caller decides when a row group ends.
 */
#ifndef PARQUET_FILE_WRITER_H
#define PARQUET_FILE_WRITER_H

#include "base/sink.h"
#include "parquet/write/column_writer.h"

/* What the files of one statement have in common. */
typedef struct FileRecipe {
    Schema schema;
    const bool *has_bloom_filter; /* for each leaf */
    PageWriter *page_writer;
} FileRecipe;

typedef struct FileWriter {
    ColumnWriter *columns; /* for each leaf; they are others after each row group */
    int64_t group_rows;    /* of the open row group */
    int64_t row_count;     /* of the earlier ones */

    const FileRecipe *recipe;
    Sink *sink;
    Arena *arena, *group_arena;
    ByteBuffer groups, chunks; /* the records of what has been written */
    ByteBuffer metadata, column_indexes, offset_indexes;
} FileWriter;

FileWriter *file_writer_create(const FileRecipe *recipe, Sink *sink, Arena *arena);

static inline void file_writer_end_row(FileWriter *writer) {
    writer->group_rows++;
    for (int i = 0; i < writer->recipe->schema.leaf_count; i++)
        column_end_row(&writer->columns[i]);
}

/* Returns the memory that ending the open row group would free, without the buffers' spare room. */
size_t file_writer_group_memory(const FileWriter *writer);

/* Returns about the most that the file would take if it were finished now. */
int64_t file_writer_size(const FileWriter *writer);

/* Does nothing if the open row group is empty. */
void file_writer_end_group(FileWriter *writer);

void file_writer_finish(FileWriter *writer);

#endif
