#include "lake/documents/avro.h"

#include <snappy-c.h>
#include <zlib.h>

#include "base/trees/json.h"
#include "lake/documents/limits.h"
#include "lake/documents/streams.h"

#define MARKER_BYTES 16
#define CHECKSUM_BYTES 4
#define BEST_SNAPPY_RATIO 32
#define MOST_NODES_FOR_BYTE 8

static _Noreturn void reject(const AvroReader *reader, const char *problem) {
    host_fail(FAIL_CORRUPT, place_of_file(reader->file), "invalid Avro: %s", problem);
}

static int64_t take_long(const AvroReader *reader, Bytes *in) {
    const uint8_t *at = in->data;
    uint64_t value;
    if (!read_varint(&at, in->data + in->size, &value))
        reject(reader, "the data ends within a number");
    *in = bytes_after(*in, (size_t)(at - in->data));
    return zigzag_decode(value);
}

static Bytes take_bytes(const AvroReader *reader, Bytes *in, int64_t size) {
    if (size < 0 || (uint64_t)size > in->size)
        reject(reader, "the data ends too early");
    Bytes taken = {in->data, (size_t)size};
    *in = bytes_after(*in, taken.size);
    return taken;
}

static Bytes take_counted_bytes(const AvroReader *reader, Bytes *in) {
    return take_bytes(reader, in, take_long(reader, in));
}

static Tree *take_value(AvroReader *reader, Bytes *in, const AvroType *type, int depth);

/* The items come in runs, and an empty run ends them. A negative count is followed by a size. */
static void take_items(AvroReader *reader, Bytes *in, const AvroType *type, Tree *parent,
                       int depth) {
    Tree **link = &parent->first;
    for (int64_t count; (count = take_long(reader, in)) != 0;) {
        if (count < 0)
            take_long(reader, in);
        for (; count != 0; count += count < 0 ? 1 : -1) {
            Bytes name = type->kind == AVRO_MAP ? take_counted_bytes(reader, in) : (Bytes){0};
            *link = take_value(reader, in, type->parts->type, depth + 1);
            (*link)->name = name;
            link = &(*link)->next;
        }
    }
}

static void take_fields(AvroReader *reader, Bytes *in, const AvroType *type, Tree *record,
                        int depth) {
    Tree **link = &record->first;
    for (const AvroPart *field = type->parts; field < type->parts + type->count; field++) {
        *link = take_value(reader, in, field->type, depth + 1);
        (*link)->name = field->name;
        (*link)->id = field->id;
        link = &(*link)->next;
    }
}

static Tree *take_value(AvroReader *reader, Bytes *in, const AvroType *type, int depth) {
    static const TreeKind kinds[] = {
        [AVRO_NULL] = TREE_NULL,    [AVRO_BOOLEAN] = TREE_BOOLEAN, [AVRO_LONG] = TREE_INTEGER,
        [AVRO_FLOAT] = TREE_REAL,   [AVRO_DOUBLE] = TREE_REAL,     [AVRO_BYTES] = TREE_STRING,
        [AVRO_FIXED] = TREE_STRING, [AVRO_ARRAY] = TREE_ARRAY,     [AVRO_MAP] = TREE_OBJECT,
        [AVRO_RECORD] = TREE_OBJECT};
    while (type->kind == AVRO_UNION) {
        int64_t branch = take_long(reader, in);
        if (branch < 0 || branch >= type->count)
            reject(reader, "a union has no such branch");
        type = type->parts[branch].type;
    }
    if (depth > MAX_DOCUMENT_DEPTH || --reader->nodes_left < 0 ||
        ++reader->nodes_in_record > MAX_TREE_NODES)
        host_fail(FAIL_LIMIT, place_of_file(reader->file), "an Avro record has too many values");

    Tree *tree = tree_create(kinds[type->kind], &reader->record_memory);
    switch (type->kind) {
    case AVRO_BOOLEAN:
        tree->integer = *take_bytes(reader, in, 1).data != 0;
        break;
    case AVRO_LONG:
        tree->integer = take_long(reader, in);
        break;
    case AVRO_FLOAT:
        tree->real = load_float(take_bytes(reader, in, sizeof(float)).data);
        break;
    case AVRO_DOUBLE:
        tree->real = load_double(take_bytes(reader, in, sizeof(double)).data);
        break;
    case AVRO_BYTES:
        tree->bytes = take_counted_bytes(reader, in);
        break;
    case AVRO_FIXED:
        tree->bytes = take_bytes(reader, in, type->count);
        break;
    case AVRO_ARRAY:
    case AVRO_MAP:
        take_items(reader, in, type, tree, depth);
        break;
    case AVRO_RECORD:
        take_fields(reader, in, type, tree, depth);
        break;
    default:
        break;
    }
    return tree;
}

/* Avro puts a checksum of the expanded bytes after Snappy's. */
static Bytes expand_snappy(AvroReader *reader, Bytes stored) {
    Bytes stream = take_bytes(reader, &stored, (int64_t)stored.size - CHECKSUM_BYTES);
    size_t size;
    if (snappy_uncompressed_length((const char *)stream.data, stream.size, &size) != SNAPPY_OK ||
        size > LESSER(stream.size * BEST_SNAPPY_RATIO, MAX_METADATA_BYTES))
        reject(reader, "a block has an impossible size");
    uint8_t *to = buffer_replace(&reader->expanded, size);
    if (snappy_uncompress((const char *)stream.data, stream.size, (char *)to, &size) != SNAPPY_OK ||
        crc32(0, to, (uInt)size) != __builtin_bswap32(load_u32(stored.data)))
        reject(reader, "a block is damaged");
    return (Bytes){to, size};
}

static Bytes expand(AvroReader *reader, Bytes stored) {
    Bytes codec = reader->codec;
    if (!codec.data || bytes_are(codec, "null"))
        return stored;
    if (bytes_are(codec, "snappy"))
        return expand_snappy(reader, stored);
    if (!bytes_are(codec, "deflate") && !bytes_are(codec, "zstandard"))
        host_fail(FAIL_UNSUPPORTED, place_of_file(reader->file), "cannot read Avro codec \"%.*s\"",
                  SHOWN(codec));
    return stream_expand(bytes_are(codec, "deflate") ? STREAM_DEFLATE : STREAM_ZSTD, stored,
                         &reader->expanded, reader->file);
}

/* A null or an empty record takes no bytes, so only a budget keeps their number in proportion. */
static void start_block(AvroReader *reader) {
    if (reader->block.size > 0)
        reject(reader, "a block has more bytes than its records take");
    reader->records_left = take_long(reader, &reader->rest);
    Bytes stored = take_counted_bytes(reader, &reader->rest);
    if (reader->records_left < 0 ||
        !bytes_equal(take_bytes(reader, &reader->rest, MARKER_BYTES), reader->marker))
        reject(reader, "a block is damaged");
    reader->block = expand(reader, stored);
    reader->nodes_left = MOST_NODES_FOR_BYTE * ((int64_t)reader->block.size + 1);
}

AvroReader *avro_open(Bytes content, const AvroName *names, const char *file, Arena *arena) {
    static const AvroType string = {AVRO_BYTES};
    static AvroPart strings = {&string};
    AvroReader *reader = ARENA_NEW(arena, AvroReader, 1);
    *reader = (AvroReader){file, .rest = content, .nodes_left = MAX_TREE_NODES,
                           .expanded = buffer_in(arena), .record_memory = scratch_in(arena)};
    if (!bytes_start_with(content, bytes_of_string("Obj\1")))
        reject(reader, "no magic bytes");
    take_bytes(reader, &reader->rest, 4);
    reader->header = take_value(reader, &reader->rest, &(AvroType){AVRO_MAP, 1, &strings}, 0);
    reader->marker = take_bytes(reader, &reader->rest, MARKER_BYTES);
    reader->codec = tree_string_or_none(reader->header, "avro.codec", file);

    /* The header and the schema keep the memory that was used so far. */
    Bytes schema = tree_required(reader->header, "avro.schema", TREE_STRING, file)->bytes;
    reader->type =
        avro_schema_parse(json_parse(schema, "the Avro schema", file, &reader->record_memory),
                          names, file, &reader->record_memory);
    reader->record_memory = scratch_in(arena);
    return reader;
}

const Tree *avro_next(AvroReader *reader) {
    host_poll();
    while (reader->records_left == 0) {
        if (reader->rest.size == 0 && reader->block.size == 0)
            return NULL;
        start_block(reader);
    }
    reader->records_left--;
    reader->nodes_in_record = 0;
    scratch_reset(&reader->record_memory);
    return take_value(reader, &reader->block, reader->type, 0);
}
