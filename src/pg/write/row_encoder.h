/*
 * Chooses the Parquet type of each column, and takes rows apart into the leaves of a file. An array
 * becomes a list, a composite a struct, and a type that Parquet lacks becomes its text.
 */
#ifndef FDW_ROW_ENCODER_H
#define FDW_ROW_ENCODER_H

#include "pg/write/numeric_encoding.h"

#include "executor/tuptable.h"

#include "parquet/write/file_writer.h"

typedef struct RowEncoder RowEncoder;

/* `names` has each attribute's name in the file, or NULL for one that is not to be written. */
RowEncoder *row_encoder_create(TupleDesc descriptor, const char **names, NumericAs numeric_as);

/* If this is true, rows should be measured before the schema is asked for. */
bool row_encoder_needs_measuring(const RowEncoder *encoder);
void row_encoder_measure(RowEncoder *encoder, const TupleTableSlot *row);

/* Call this once, before the first row is written. */
Schema row_encoder_schema(RowEncoder *encoder);

/*
 * Adds a row, all of whose attributes have been extracted, and returns about how many bytes it
 * took. It leaves garbage in the current memory context.
 */
size_t row_encoder_write(RowEncoder *encoder, const TupleTableSlot *row, FileWriter *file);

#endif
