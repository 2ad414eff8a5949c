/*
 * Reads an Avro container file, as Iceberg's manifests are, a record at a time. Logical types are
 * not applied: a date is an integer, and a decimal its bytes.
 */
#ifndef LAKE_AVRO_H
#define LAKE_AVRO_H

#include "base/buffer.h"
#include "lake/documents/avro_schema.h"

typedef struct AvroReader {
    const char *file;
    const Tree *header; /* an object of strings */
    const AvroType *type;
    Bytes codec, marker;
    Bytes rest, block;    /* what is left of the file, and of the current block */
    int64_t records_left; /* in that block */
    int64_t nodes_left;   /* see start_block() */
    int nodes_in_record;
    ByteBuffer expanded;
    Scratch record_memory;
} AvroReader;

/* `content` must last as long as the reader, which lives in `arena`. */
AvroReader *avro_open(Bytes content, const AvroName *names, const char *file, Arena *arena);

/* Returns the next record, which is valid until the next call, or NULL at the end. */
const Tree *avro_next(AvroReader *reader);

#endif
