#include "parquet/metadata/footer.h"

#include "base/buffer.h"
#include "parquet/format/limits.h"
#include "parquet/metadata/statistics.h"
#include "parquet/metadata/writer_quirks.h"

#define TRAILER_BYTES 8              /* the footer's length, and the magic */
#define FIRST_READ_BYTES 4096        /* holds the whole footer of a small file */
#define KEPT_FOOTER_BYTES (64 << 10) /* a footer up to this size keeps a copy of its bytes */
#define SMALLEST_CHUNK_BYTES 8       /* no valid ColumnChunk is shorter */

/* The state of one walk over a footer's bytes. */
typedef struct FooterWalk {
    Footer *footer;
    Bytes bytes;
    Place place;
    ColumnChoice choice;
    uint8_t *wants;
    bool keeps_every_chunk;        /* parse even the chunks that nobody wants */
    StructPatterns chunk_patterns; /* speeds up the skipping of unwanted chunks */
    OptionalInt stated_rows;
    /* a reader at that list, which is parsed last since it needs the schema */
    Thrift column_orders;
    FooterSigning signing;
} FooterWalk;

void want_column(uint8_t *wants, const SchemaNode *node, Want want) {
    for (int leaf = node->first_leaf; leaf < node->first_leaf + node->leaf_count; leaf++)
        wants[leaf] = GREATER(wants[leaf], (uint8_t)want);
}

static _Noreturn void fail_in_chunk(Failure failure, Footer *footer, const char *file,
                                    int row_group, int leaf, const char *defect) {
    Place place = {file, row_group,
                   schema_dotted_name(footer->schema.leaves[leaf], &footer->memory)};
    host_fail(failure, place, failure == FAIL_BAD_STATISTICS ? "invalid statistics: %s" : "%s",
              defect);
}

static void parse_chunk(Footer *footer, Thrift *in, const char *file, int row_group, int leaf,
                        Want want) {
    const char *defect =
        chunk_parse(&footer->chunks[leaf][row_group], in, footer->schema.leaves[leaf],
                    want == WANT_STATISTICS, &footer->memory);
    if (defect && !in->failed)
        fail_in_chunk(FAIL_CORRUPT, footer, file, row_group, leaf, defect);
}

/* Finds the key of a chunk that may be encrypted, and parses its encrypted metadata if it can. */
static void unlock_chunk(Footer *footer, Source *source, Place place, int leaf, Want want) {
    ColumnChunk *chunk = &footer->chunks[leaf][place.row_group];
    Bytes metadata =
        encryption_unlock_chunk(footer->encryption, source, chunk, place, leaf, &footer->memory);
    const char *defect = chunk->seal && !chunk->is_locked ? chunk->seal->plain_defect : NULL;
    if (metadata.data)
        defect = chunk_parse_decrypted(chunk, metadata, footer->schema.leaves[leaf],
                                       want == WANT_STATISTICS, &footer->memory);
    if (defect)
        host_fail(FAIL_CORRUPT, place, "%s", defect);
}

/*
 * Decrypts and checks the freshly parsed chunks of a leaf, and marks it as loaded. This cannot be
 * done while they are parsed, because it needs the row counts, the writer's name and the encryption
 * algorithm, which follow the chunks in the footer.
 */
static void finish_leaf(Footer *footer, Source *source, int leaf, Want want) {
    const SchemaNode *node = footer->schema.leaves[leaf];
    const char *file = source->name, *path = NULL;
    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        const ColumnChunk *chunk = footer_chunk(footer, row_group, leaf);
        int64_t rows = footer->row_groups[row_group].row_count;
        if (chunk->seal || footer->encryption) {
            path = path ? path : schema_dotted_name(node, &footer->memory);
            unlock_chunk(footer, source, (Place){file, row_group, path}, leaf, want);
        }
        if (chunk->is_locked)
            continue;
        if (node->max_repetition == 0 ? chunk->value_count != rows : chunk->value_count < rows)
            fail_in_chunk(FAIL_CORRUPT, footer, file, row_group, leaf,
                          "column chunk's value count disagrees with its row group's row count");
        const char *defect =
            statistics_interpret(chunk->statistics, chunk->value_count, node, chunk, footer->quirks)
                .defect;
        if (defect)
            fail_in_chunk(FAIL_BAD_STATISTICS, footer, file, row_group, leaf, defect);
    }
    footer->loaded[leaf] = (uint8_t)want;
}

static uint32_t *offsets_of_row_group(const Footer *footer, int row_group) {
    return footer->chunk_offsets + (size_t)row_group * ((size_t)footer->schema.leaf_count + 1);
}

/*
 * Records where each chunk of a row group lies, and parses the wanted ones. Returns false unless
 * there is one chunk for each leaf.
 */
static bool walk_chunks(FooterWalk *walk, Thrift *in, int row_group) {
    Footer *footer = walk->footer;
    int leaf_count = footer->schema.leaf_count;
    uint32_t *offsets = offsets_of_row_group(footer, row_group);
    if (thrift_list(in, THRIFT_STRUCT) != (uint32_t)leaf_count)
        return false;
    for (int leaf = 0; leaf < leaf_count; leaf++) {
        offsets[leaf] = (uint32_t)(in->at - walk->bytes.data);
        if (walk->wants[leaf])
            parse_chunk(footer, in, walk->place.file, row_group, leaf, walk->wants[leaf]);
        else
            thrift_skip_similar(in, &walk->chunk_patterns);
    }
    offsets[leaf_count] = (uint32_t)(in->at - walk->bytes.data);
    return true;
}

static bool walk_row_group(FooterWalk *walk, Thrift *in, int index) {
    RowGroup *row_group = &walk->footer->row_groups[index];
    bool has_chunks = false, has_rows = false;
    *row_group = (RowGroup){0};
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (thrift_key(field)) {
        case FIELD(1, LIST):
            if (!walk_chunks(walk, in, index))
                return false;
            has_chunks = true;
            break;
        case FIELD(2, I64):
            row_group->uncompressed_size = thrift_i64(in);
            break;
        case FIELD(3, I64):
            row_group->row_count = thrift_i64(in);
            has_rows = true;
            break;
        case FIELD(5, I64):
            row_group->file_offset = (OptionalInt){thrift_i64(in), true};
            break;
        case FIELD(6, I64):
            row_group->compressed_size = (OptionalInt){thrift_i64(in), true};
            break;
        default:
            thrift_skip(in, field.type);
        }
    }
    return has_chunks && has_rows && !in->failed;
}

static bool walk_row_groups(FooterWalk *walk, Thrift *in) {
    Footer *footer = walk->footer;
    size_t leaf_count = (size_t)footer->schema.leaf_count;
    size_t count = thrift_list(in, THRIFT_STRUCT);
    /* Refuse a count that the footer is too small to hold, before allocating arrays for it. */
    if (count * (leaf_count * SMALLEST_CHUNK_BYTES + 4) > walk->bytes.size)
        return false;

    footer->row_group_count = (int)count;
    footer->row_groups = SCRATCH_ARRAY(&footer->memory, RowGroup, count);
    footer->chunk_offsets = SCRATCH_ARRAY(&footer->memory, uint32_t, count * (leaf_count + 1));
    footer->chunks = scratch_alloc_zeroed(&footer->memory, leaf_count * sizeof(ColumnChunk *));
    footer->loaded = scratch_alloc_zeroed(&footer->memory, leaf_count);
    walk->wants = memset(scratch_alloc(&footer->memory, leaf_count),
                         walk->keeps_every_chunk ? WANT_CHUNKS : WANT_NOTHING, leaf_count);
    if (walk->choice.choose)
        walk->choice.choose(walk->choice.context, &footer->schema, walk->wants);
    for (size_t leaf = 0; leaf < leaf_count; leaf++)
        if (walk->wants[leaf])
            footer->chunks[leaf] = SCRATCH_ARRAY(&footer->memory, ColumnChunk, count);

    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        host_poll();
        if (!walk_row_group(walk, in, row_group))
            return false;
    }
    return !in->failed;
}

/* Consumes one field of FileMetaData. The schema and the row groups are only skipped here. */
static void walk_small_field(FooterWalk *walk, Thrift *in, ThriftField field) {
    Footer *footer = walk->footer;
    switch (thrift_key(field)) {
    case FIELD(3, I64):
        walk->stated_rows = (OptionalInt){thrift_i64(in), true};
        return;
    case FIELD(5, LIST):
        footer->key_values_offset = (uint32_t)(in->at - walk->bytes.data);
        break;
    case FIELD(6, BINARY):
        footer->created_by = scratch_copy(&footer->memory, thrift_binary(in));
        return;
    case FIELD(7, LIST):
        walk->column_orders = *in;
        break;
    case FIELD(8, STRUCT):
        walk->signing.algorithm = *in;
        break;
    case FIELD(9, BINARY):
        walk->signing.key_metadata = thrift_binary(in);
        return;
    default:
        break;
    }
    thrift_skip(in, field.type);
}

/*
 * Parses an ordinary footer in a single pass. Returns false on anything unexpected, and the caller
 * then starts again with walk_fully().
 */
static bool walk_selectively(FooterWalk *walk) {
    Footer *footer = walk->footer;
    Thrift in = thrift_over(walk->bytes);
    for (ThriftField field = {0}; thrift_next_field(&in, &field);) {
        if (thrift_key(field) == FIELD(2, LIST)) {
            if (footer->schema.nodes)
                return false;
            schema_parse(&footer->schema, &in, &footer->memory, walk->place);
        } else if (thrift_key(field) == FIELD(4, LIST)) {
            if (!footer->schema.nodes || footer->row_groups || !walk_row_groups(walk, &in))
                return false;
        } else {
            walk_small_field(walk, &in, field);
        }
    }
    return !in.failed && footer->row_groups;
}

/*
 * Parses a footer whose fields may come in any order, and every chunk in it. Of a repeated field,
 * the last occurrence counts. Fails if the footer is malformed.
 */
static void walk_fully(FooterWalk *walk) {
    Thrift in = thrift_over(walk->bytes), schema = {0}, row_groups = {0};
    for (ThriftField field = {0}; thrift_next_field(&in, &field);) {
        if (thrift_key(field) == FIELD(2, LIST))
            schema = in;
        if (thrift_key(field) == FIELD(4, LIST))
            row_groups = in;
        walk_small_field(walk, &in, field);
    }
    if (in.failed)
        host_fail(FAIL_NOT_PARQUET, walk->place, "footer is not valid Thrift");
    if (!schema.at || !row_groups.at)
        host_fail(FAIL_NOT_PARQUET, walk->place, "footer lacks its schema or its row groups");

    schema_parse(&walk->footer->schema, &schema, &walk->footer->memory, walk->place);
    if (schema.failed)
        host_fail(FAIL_CORRUPT, walk->place, "invalid schema element");
    walk->keeps_every_chunk = true;
    if (!walk_row_groups(walk, &row_groups))
        host_fail(FAIL_CORRUPT, walk->place,
                  "a row group is malformed, or does not have one chunk for each column");
}

static void apply_column_orders(FooterWalk *walk) {
    Thrift *in = &walk->column_orders;
    Schema *schema = &walk->footer->schema;
    if (!in->at)
        return;
    uint32_t count = thrift_list(in, THRIFT_STRUCT);
    if (count != (uint32_t)schema->leaf_count)
        host_fail(FAIL_CORRUPT, walk->place, "footer has %u column orders for %d columns", count,
                  schema->leaf_count);
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        int order = thrift_union_member(in);
        schema->leaves[leaf]->order = order > ORDER_ABSENT && order < ORDER_UNRECOGNISED
                                          ? (uint8_t)order
                                          : ORDER_UNRECOGNISED;
    }
}

/* Sets each row group's first row, and checks their total against the footer's row count. */
static void count_rows(FooterWalk *walk) {
    Footer *footer = walk->footer;
    int64_t stated = walk->stated_rows.value;
    if (!walk->stated_rows.present || stated < 0)
        host_fail(FAIL_CORRUPT, walk->place, "footer's row count is missing or negative");
    for (int i = 0; i < footer->row_group_count; i++) {
        RowGroup *row_group = &footer->row_groups[i];
        row_group->first_row = footer->row_count;
        if (row_group->row_count < 0 ||
            __builtin_add_overflow(footer->row_count, row_group->row_count, &footer->row_count))
            host_fail(FAIL_CORRUPT, (Place){walk->place.file, i, NULL},
                      "row count is negative or too large");
    }
    if (footer->row_count != stated && !(stated == 0 && (footer->quirks & QUIRK_NO_ROW_TOTAL)))
        host_fail(FAIL_CORRUPT, walk->place,
                  "row groups hold %lld rows, but the footer's row count is %lld",
                  (long long)footer->row_count, (long long)stated);
}

static void visit_key_values(Bytes list, KeyValueVisitor *visit, void *context) {
    Thrift in = thrift_over(list);
    for (uint32_t left = thrift_list(&in, THRIFT_STRUCT); left; left--) {
        Bytes key = {0}, value = {0};
        for (ThriftField field = {0}; thrift_next_field(&in, &field);) {
            if (thrift_key(field) == FIELD(1, BINARY))
                key = thrift_binary(&in);
            else if (thrift_key(field) == FIELD(2, BINARY))
                value = thrift_binary(&in);
            else
                thrift_skip(&in, field.type);
        }
        if (key.data)
            visit(context, key, value);
    }
}

/* Returns whether the notes have changed the schema. */
static bool apply_writer_notes(Footer *footer, Bytes bytes) {
    WriterNotes notes = {0};
    if (footer->key_values_offset)
        visit_key_values(bytes_after(bytes, footer->key_values_offset), writer_notes_add, &notes);
    footer->calendar = writer_notes_calendar(&notes);
    return writer_notes_mark_variants(&notes, &footer->schema);
}

/*
 * Reads the stored footer into `buffer`. A file ends with the footer, its length in four bytes, and
 * the magic, which is "PARE" if the footer is encrypted and "PAR1" if not.
 */
static Bytes fetch_footer(Source *source, ByteBuffer *buffer, bool *is_encrypted) {
    Place place = place_of_file(source->name);
    if (source->size < MAGIC_BYTES + TRAILER_BYTES)
        host_fail(FAIL_NOT_PARQUET, place, "not a Parquet file: found %s",
                  source->size ? "too few bytes" : "no bytes");

    uint8_t tail[FIRST_READ_BYTES];
    size_t tail_size = (size_t)LESSER(source->size, FIRST_READ_BYTES);
    source_read(source, source->size - (int64_t)tail_size, tail_size, tail);
    const uint8_t *trailer = tail + tail_size - TRAILER_BYTES;
    *is_encrypted = memcmp(trailer + 4, "PARE", MAGIC_BYTES) == 0;
    if (!*is_encrypted && memcmp(trailer + 4, "PAR1", MAGIC_BYTES) != 0)
        host_fail(FAIL_NOT_PARQUET, place,
                  "not a Parquet file, or a truncated one: no closing magic bytes");

    size_t size = load_u32(trailer);
    if ((int64_t)size > source->size - MAGIC_BYTES - TRAILER_BYTES)
        host_fail(FAIL_NOT_PARQUET, place, "footer length %zu is impossible", size);
    if (size > MAX_FOOTER_BYTES)
        host_fail(FAIL_LIMIT, place, "footer is larger than %d MB", MAX_FOOTER_BYTES >> 20);

    uint8_t *bytes = buffer_replace(buffer, size);
    size_t in_tail = LESSER(size, tail_size - TRAILER_BYTES);
    memcpy(bytes + size - in_tail, trailer - in_tail, in_tail);
    if (size > in_tail)
        source_read(source, source->size - TRAILER_BYTES - (int64_t)size, size - in_tail, bytes);
    return (Bytes){bytes, size};
}

void footer_check_declared(const Footer *footer, const Keyring *keyring, const char *file) {
    if (keyring && keyring->requires_encryption && !footer->encryption)
        host_fail(FAIL_NOT_AS_DECLARED, place_of_file(file),
                  "the table is declared encrypted, but found no encryption");
}

Footer *footer_read(Source *source, Keyring *keyring, ColumnChoice choice, Arena *arena) {
    ByteBuffer buffer = buffer_in(source->arena);
    bool is_encrypted;
    Bytes bytes = fetch_footer(source, &buffer, &is_encrypted);
    Footer *footer = ARENA_NEW(arena, Footer, 1);
    *footer = (Footer){
        .memory = scratch_in(arena),
        .range = {source->size - TRAILER_BYTES - (int64_t)bytes.size, (int64_t)bytes.size}};
    if (is_encrypted)
        footer->encryption = encryption_open_footer(source, keyring, &bytes, arena);
    footer->size = bytes.size;

    const FooterWalk start = {footer, bytes, place_of_file(source->name), choice};
    FooterWalk walk = start;
    if (!walk_selectively(&walk)) {
        walk = start;
        walk_fully(&walk);
    }
    if (!is_encrypted && walk.signing.algorithm.at)
        footer->encryption = encryption_verify_footer(source, keyring, walk.signing, bytes, arena);
    footer_check_declared(footer, keyring, source->name);
    footer->quirks = writer_quirks(footer->created_by);
    bool has_new_meanings = apply_writer_notes(footer, bytes);
    apply_column_orders(&walk);
    count_rows(&walk);
    for (int leaf = 0; leaf < footer->schema.leaf_count; leaf++)
        if (walk.wants[leaf])
            finish_leaf(footer, source, leaf, walk.wants[leaf]);

    /*
     * Keep the bytes for footer_load(). Reading parts of a small or remote footer again would cost
     * as much as a new parse. In an encrypted file, columns that are wanted later must come from
     * the bytes that were authenticated.
     */
    if (bytes.size <= KEPT_FOOTER_BYTES || source_is_remote(source) || footer->encryption)
        footer->bytes = scratch_copy(&footer->memory, bytes).data;
    buffer_release(&buffer);
    /* The notes come after the row groups, and so the columns were chosen without them. */
    if (has_new_meanings)
        footer_load(footer, source, choice);
    return footer;
}

/* Returns bytes [from, to) of the footer: from `whole` if that is given, or else from the file. */
static Bytes footer_bytes_between(const Footer *footer, const uint8_t *whole, Source *source,
                                  size_t from, size_t to, ByteBuffer *buffer) {
    if (whole)
        return (Bytes){whole + from, to - from};
    uint8_t *piece = buffer_replace(buffer, to - from);
    source_read(source, footer->range.offset + (int64_t)from, to - from, piece);
    return (Bytes){piece, to - from};
}

static void load_leaf(Footer *footer, const uint8_t *whole, Source *source, int leaf, Want want,
                      ByteBuffer *buffer) {
    if (!footer->chunks[leaf])
        footer->chunks[leaf] = SCRATCH_ARRAY(&footer->memory, ColumnChunk, footer->row_group_count);
    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        const uint32_t *offsets = offsets_of_row_group(footer, row_group) + leaf;
        Thrift in = thrift_over(
            footer_bytes_between(footer, whole, source, offsets[0], offsets[1], buffer));
        parse_chunk(footer, &in, source->name, row_group, leaf, want);
        if (in.failed)
            fail_in_chunk(FAIL_CORRUPT, footer, source->name, row_group, leaf,
                          "column chunk metadata is not valid Thrift");
    }
    finish_leaf(footer, source, leaf, want);
}

void footer_load(Footer *footer, Source *source, ColumnChoice choice) {
    if (!choice.choose)
        return;
    int leaf_count = footer->schema.leaf_count;
    uint8_t *wants = ARENA_NEW(source->arena, uint8_t, leaf_count);
    choice.choose(choice.context, &footer->schema, wants);

    int64_t missing_chunks = 0;
    for (int leaf = 0; leaf < leaf_count; leaf++)
        missing_chunks += wants[leaf] > footer->loaded[leaf] ? footer->row_group_count : 0;

    ByteBuffer buffer = buffer_in(source->arena);
    const uint8_t *whole = footer->bytes;
    /* Read the whole footer at once if that is cheaper than one read for each missing chunk. */
    if (missing_chunks * BYTES_WORTH_A_READ > footer->range.size)
        whole = footer_bytes_between(footer, whole, source, 0, footer->size, &buffer).data;
    for (int leaf = 0; leaf < leaf_count; leaf++) {
        if (wants[leaf] <= footer->loaded[leaf])
            continue;
        host_poll();
        load_leaf(footer, whole, source, leaf, wants[leaf], &buffer);
    }
    buffer_release(&buffer);
    arena_free(wants);
}

bool footer_visit_key_values(const Footer *footer, Source *source, KeyValueVisitor *visit,
                             void *context) {
    if (!footer->key_values_offset)
        return false;
    ByteBuffer buffer = buffer_in(source->arena);
    visit_key_values(footer_bytes_between(footer, footer->bytes, source, footer->key_values_offset,
                                          footer->size, &buffer),
                     visit, context);
    buffer_release(&buffer);
    return true;
}
