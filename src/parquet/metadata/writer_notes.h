/*
 * Interprets the notes that Spark and Hive leave in the keys and values of a footer. They tell
 * which calendar the file's dates are in, and whether it may have VARIANT columns that lack the
 * annotation.
 */
#ifndef PARQUET_WRITER_NOTES_H
#define PARQUET_WRITER_NOTES_H

#include "parquet/metadata/schema.h"

/*
 * Says which kinds of values use the Julian calendar for days before 1582, as Java's old date
 * classes do.
 */
typedef struct LegacyCalendar {
    bool in_dates;
    bool in_timestamps;
    bool in_int96;
    bool in_local_zone; /* times before 1900 were also moved by a time zone other than UTC */
} LegacyCalendar;

/* The values of the keys that matter. An absent key has no data pointer. */
typedef struct WriterNotes {
    Bytes spark_version, spark_schema, spark_zone, spark_legacy_times, spark_legacy_int96;
    Bytes model_name, is_proleptic;
} WriterNotes;

/*
 * A KeyValueVisitor that keeps a view of the value if its key matters. `notes` is a WriterNotes,
 * which must start as zeros.
 */
void writer_notes_add(void *notes, Bytes key, Bytes value);

LegacyCalendar writer_notes_calendar(const WriterNotes *notes);

/*
 * Marks as VARIANT the schema's groups that Spark wrote as variants before Parquet had an
 * annotation for them. Returns whether there were any.
 */
bool writer_notes_mark_variants(const WriterNotes *notes, Schema *schema);

#endif
