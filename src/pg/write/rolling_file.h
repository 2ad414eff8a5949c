/*
 * Writes the rows of one folder. It ends each row group and each file at the size that the options
 * give, and starts the next.
 *
 * All the files that a process has open share the memory of one row group. So an INSERT that is
 * routed to many partitions makes smaller groups, and takes little more memory than one.
 */
#ifndef FDW_ROLLING_FILE_H
#define FDW_ROLLING_FILE_H

#include "pg/write/draft_set.h"
#include "pg/write/partition_folders.h"
#include "pg/write/row_encoder.h"

/* What the files of one data set have in common. Exactly one of `drafts` and `stream` is set. */
typedef struct FileSeries {
    const WriteOptions *options;
    RowEncoder *encoder;
    FileRecipe recipe;
    DraftSet *drafts;
    Sink *stream;
    MemoryContext context;
    int64 bytes_written;
} FileSeries;

/* Opens a file in the folder unless one is open. */
void folder_open_file(FileSeries *series, Folder *folder);

void folder_add_row(FileSeries *series, Folder *folder, const TupleTableSlot *row);

/* Finishes the folder's file if one is open. */
void folder_close_file(FileSeries *series, Folder *folder);

#endif
