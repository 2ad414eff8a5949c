/* Parses the schema in an Avro file's header into the types by which its records are decoded. */
#ifndef LAKE_AVRO_SCHEMA_H
#define LAKE_AVRO_SCHEMA_H

#include "base/trees/tree.h"

typedef enum AvroKind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_LONG, /* also an int or an enum, which are stored alike */
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES, /* also a string */
    AVRO_FIXED,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
    AVRO_RECORD
} AvroKind;

typedef struct AvroPart {
    const struct AvroType *type;
    Bytes name;
    int32_t id; /* its attribute field-id, or -1 */
} AvroPart;

typedef struct AvroType {
    AvroKind kind;
    int count; /* of the parts, or of the bytes of a fixed */
    /* A record's fields, a union's branches, or the one type of an array's or a map's values. */
    AvroPart *parts;
} AvroType;

/* The name to give a field that has this id, whatever the file calls it. A list ends with no name.
 */
typedef struct AvroName {
    int32_t id;
    const char *name;
} AvroName;

/* No type may contain itself. The result points into `schema`. */
const AvroType *avro_schema_parse(const Tree *schema, const AvroName *names, const char *file,
                                  Scratch *memory);

#endif
