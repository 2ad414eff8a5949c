/*
 * A FileBatch is a batch whose rows come from one row group of one file. The scan says which rows,
 * and reuses the same FileBatch for every file.
 *
 * It loads a column in three steps: it decodes the rows that are left, converts them to the file's
 * natural type (conversion.h), and casts that to the table's type (cast.h). A dictionary is
 * converted and cast once, for all the batches that use it. Where the cast has no kernel, as for a
 * nested column, every value but NULL is deferred, and the host makes its Datum from the value
 * before the cast.
 */
#ifndef ENGINE_FILE_BATCH_H
#define ENGINE_FILE_BATCH_H

#include "engine/file/column_binding.h"
#include "parquet/columns/assembly.h"
#include "parquet/columns/column_reader.h"

/* A column's values before and after the cast to the table's type, position for position. */
typedef struct ColumnVectors {
    Vector natural; /* for a nested column, each row's index among the records */
    Vector typed;
} ColumnVectors;

typedef struct FileColumn {
    ValueType type;
    const ColumnBinding *binding;
    uint64_t loads; /* counts its loads, so that the host can tell when its copy is stale */

    /* The rows before the cast. The host makes its own Datum from one whose cast was deferred. */
    Vector natural;
    bool natural_is_typed;  /* the cast changed nothing, so one vector serves as both */
    bool natural_is_copied; /* it has arrays of its own, which can be narrowed in place */

    Vector natural_entries; /* the dictionary before the cast, without codes */
    Scratch entry_memory;

    ColumnReader *reader;                  /* for a column that is bound to a leaf */
    ByteBuffer record_readers;             /* of RecordReader *, for the binding's other leaves */
    int open_row_group, records_row_group; /* on which the two kinds are open, or ABSENT */
    Assembly assembly;
} FileColumn;

typedef struct FileBatch {
    Batch base; /* must be first: the producer's methods cast it to the FileBatch */
    Arena *arena;
    ReadContext read;
    FileColumn *columns;

    Source *source;
    const Footer *footer;
    int row_group;
    RowSet rows;
    uint16_t narrowed_offsets[BATCH_ROWS]; /* `rows.offsets`, once rows have been dropped */

    /*
     * Strings that share prefixes (DELTA_BYTE_ARRAY) can take far more memory than the footer
     * shows. Unless `prefix_limit` is 0, a leaf whose prefixes would take more bytes than that is
     * not loaded in full. The number of bytes is noted in `excess_prefix_bytes`, and the caller
     * must then discard the batch.
     */
    size_t prefix_limit, excess_prefix_bytes;
} FileBatch;

/* Initializes the batch. The caller then sets the options in `batch->read`. */
void file_batch_init(FileBatch *batch, const ValueType *types, int column_count, TimeZone *zone,
                     Arena *arena);

void file_batch_set_file(FileBatch *batch, Source *source, const Footer *footer,
                         const ColumnBinding *bindings);

/* Starts a new batch of these rows. `rows.offsets` must stay valid until the next batch. */
void file_batch_set_rows(FileBatch *batch, int row_group, RowSet rows);

/* Works like batch_column(), but also returns the values before the cast. */
ColumnVectors file_batch_column(FileBatch *batch, int column);

/* Makes a loaded column NULL in each row where `kept` is 0. */
void file_batch_null_except(FileBatch *batch, int column, const uint8_t *kept);

/*
 * Reads one row's value again, as it is stored, for a message. The column must be bound to a leaf,
 * and the value must not be NULL. The batch stays as it is.
 */
Scalar file_batch_stored_value(const FileBatch *batch, int column, uint32_t row, Arena *arena);

/* Returns whether the footer lists DELTA_BYTE_ARRAY for the column in the current row group. */
bool file_batch_shares_prefixes(const FileBatch *batch, int column);

/* Returns the reader of a column that is bound to a leaf, opened on the current row group. */
ColumnReader *file_batch_reader(FileBatch *batch, int column);

/* Sets the column's `entries` from that reader's dictionary, without loading any row. */
void file_batch_load_dictionary(FileBatch *batch, int column);

/* Returns how many pages of the current row group were skipped; see chunk_cursor_take_skipped(). */
int64_t file_batch_take_skipped_pages(FileBatch *batch, bool whole_row_group);

/* Returns the place of one of the batch's rows in its file. */
static inline int64_t file_batch_row_number(const FileBatch *batch, uint32_t row) {
    return batch->footer->row_groups[batch->row_group].first_row + row_set_at(&batch->rows, row);
}

static inline ChunkRef file_batch_chunk(const FileBatch *batch, int row_group,
                                        const SchemaNode *leaf) {
    return (ChunkRef){batch->source, batch->footer, row_group, leaf->first_leaf};
}

#endif
