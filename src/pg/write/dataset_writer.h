/*
 * Writes the rows of one statement: as one file, or as a directory of partitions and files.
 *
 * The first few folders are written as their rows come. The rows of any others are held, and
 * written a folder at a time at the end. So any number of partitions takes bounded memory, and each
 * gets full row groups. The first rows are held too if numerics must be measured.
 */
#ifndef FDW_DATASET_WRITER_H
#define FDW_DATASET_WRITER_H

#include "pg/write/rolling_file.h"

typedef struct DatasetWriter DatasetWriter;

/*
 * `names` has each attribute's name in the files, and NULL for one that is left out. If it is NULL
 * itself, they have their own names. Exactly one of `drafts` and `stream` must be given.
 */
DatasetWriter *dataset_writer_create(TupleDesc descriptor, const char **names,
                                     const WriteOptions *options, DraftSet *drafts, Sink *stream);

/* For NUMERIC_AS_SHOWN: if this is true, all rows must be measured before the first is added. */
bool dataset_writer_needs_measuring(const DatasetWriter *writer);
void dataset_writer_measure(DatasetWriter *writer, TupleTableSlot *row);

void dataset_writer_add(DatasetWriter *writer, TupleTableSlot *row);
int64 dataset_writer_bytes(const DatasetWriter *writer);

/*
 * Finishes all files, and frees the writer. A data set without rows or
 * partitions gets one empty file.
 */
void dataset_writer_finish(DatasetWriter *writer);

/* Returns the attribute, from 0, of a column that an option names. */
int attribute_in_option(TupleDesc descriptor, const char *name, const char *option);

#endif
