#include "engine/file/file_batch.h"

#include "engine/kernels/cast.h"
#include "engine/kernels/kernel_output.h"

static void load_column(Batch *base, int index);
static void keep_rows(Batch *base, const uint16_t *kept, uint32_t count);

void file_batch_init(FileBatch *batch, const ValueType *types, int column_count, TimeZone *zone,
                     Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    *batch = (FileBatch){
        .arena = arena,
        .read = {.decompressor = decompressor_create(arena), .stored_page = buffer_in(arena)},
        .columns = ARENA_NEW(arena, FileColumn, column_count)};
    batch_init(&batch->base, &producer, types, column_count, zone, arena);
    for (int i = 0; i < column_count; i++)
        batch->columns[i] = (FileColumn){.type = types[i],
                                         .entry_memory = scratch_in(arena),
                                         .record_readers = buffer_in(arena)};
}

static void set_constant(FileBatch *batch, int index) {
    FileColumn *column = &batch->columns[index];
    const Cell *cell = &column->binding->constant;
    scratch_reset(&column->entry_memory);
    Vector entry =
        vector_repeat(type_form(column->type), cell->value, cell->flag, 1, &column->entry_memory);
    if (column->type.is_loose)
        entry.scales = memset(scratch_alloc(&column->entry_memory, 1), cell->scale, 1);
    entry.entries = 1;
    entry.dictionary = vector_new_dictionary_id();
    column->natural_entries = batch->base.columns[index].entries = entry;
}

void file_batch_set_file(FileBatch *batch, Source *source, const Footer *footer,
                         const ColumnBinding *bindings) {
    batch->source = source;
    batch->footer = footer;
    for (int i = 0; i < batch->base.column_count; i++) {
        FileColumn *column = &batch->columns[i];
        column->binding = &bindings[i];
        column->open_row_group = column->records_row_group = ABSENT;
        if (bindings[i].kind == BOUND_TO_CONSTANT)
            set_constant(batch, i);
    }
}

void file_batch_set_rows(FileBatch *batch, int row_group, RowSet rows) {
    batch_start(&batch->base, rows.count);
    batch->row_group = row_group;
    batch->rows = rows;
    batch->prefix_limit = batch->excess_prefix_bytes = 0;
}

Scalar file_batch_stored_value(const FileBatch *batch, int index, uint32_t row, Arena *arena) {
    const SchemaNode *leaf = batch->columns[index].binding->node;
    ReadContext read = {decompressor_create(arena), buffer_in(arena), false,
                        batch->read.use_page_index};
    ColumnReader *reader = ARENA_NEW(arena, ColumnReader, 1);
    Scratch scratch = scratch_in(arena);
    chunk_cursor_init(&reader->cursor, &read, arena);
    column_reader_open(reader, file_batch_chunk(batch, batch->row_group, leaf));
    Vector stored = column_reader_read(reader, &(RowSet){row_set_at(&batch->rows, row), .count = 1},
                                       &scratch, &(bool){false});
    return values_get(stored.values, leaf_form(leaf), vector_position(&stored, 0));
}

ColumnReader *file_batch_reader(FileBatch *batch, int index) {
    FileColumn *column = &batch->columns[index];
    if (!column->reader) {
        column->reader = ARENA_NEW(batch->arena, ColumnReader, 1);
        chunk_cursor_init(&column->reader->cursor, &batch->read, batch->arena);
    }
    if (column->open_row_group != batch->row_group) {
        const ColumnBinding *binding = column->binding;
        column_reader_open(column->reader,
                           file_batch_chunk(batch, batch->row_group, binding->node));
        column->reader->favours_codes =
            type_form(column->type) == FORM_BYTES || !binding->has_cast_kernel;
        column->open_row_group = batch->row_group;
    }
    return column->reader;
}

static ColumnVectors with_cast(const FileBatch *batch, const FileColumn *column, Vector natural,
                               uint32_t count, Scratch *scratch) {
    const ColumnBinding *binding = column->binding;
    ValueType stored = binding->conversion.type, type = element_type_of(column->type);
    if (binding->instead_of_cast.kernel)
        return (ColumnVectors){natural,
                               function_apply(binding->instead_of_cast, type,
                                              &(Operand){stored, natural}, 1, count, scratch)};
    if (!binding->has_cast_kernel)
        return (ColumnVectors){natural, vector_deferred(type, natural.flags, count, scratch)};
    return (ColumnVectors){natural, (binding->refuses_rounding ? cast_apply_unrounded : cast_apply)(
                                        stored, type, batch->base.zone, &natural, count, scratch)};
}

static ColumnVectors converted(FileBatch *batch, const FileColumn *column, Vector stored,
                               uint32_t count) {
    Scratch *scratch = &batch->base.scratch;
    return with_cast(batch, column,
                     conversion_apply(&column->binding->conversion, &stored, count, scratch), count,
                     scratch);
}

static void convert_dictionary(FileBatch *batch, int index, const Vector *stored) {
    FileColumn *column = &batch->columns[index];
    if (column->natural_entries.dictionary == stored->dictionary)
        return;
    Scratch *memory = &column->entry_memory;
    uint32_t count = stored->entries;
    scratch_reset(memory);

    Vector entries = {.values = stored->values, .flags = scratch_alloc_zeroed(memory, count)};
    /* The last entry of a dictionary stands for NULL. */
    entries.flags[count - 1] = FLAG_NULL;
    ColumnVectors both = with_cast(
        batch, column, conversion_apply(&column->binding->conversion, &entries, count, memory),
        count, memory);
    both.natural.entries = both.typed.entries = count;
    both.natural.dictionary = both.typed.dictionary = stored->dictionary;
    column->natural_entries = both.natural;
    batch->base.columns[index].entries = both.typed;
    batch->base.columns[index].has_deferred_entries =
        flags_summary(both.typed.flags, count - 1) != 0;
}

void file_batch_load_dictionary(FileBatch *batch, int index) {
    Vector stored = column_reader_dictionary(file_batch_reader(batch, index));
    convert_dictionary(batch, index, &stored);
}

static ColumnVectors rows_of_dictionary(const FileBatch *batch, int index, uint32_t *codes) {
    ColumnVectors rows = {batch->columns[index].natural_entries,
                          batch->base.columns[index].entries};
    rows.natural.codes = rows.typed.codes = codes;
    return rows;
}

bool file_batch_shares_prefixes(const FileBatch *batch, int index) {
    const ColumnBinding *binding = batch->columns[index].binding;
    for (int i = 0; i < binding->leaf_count; i++) {
        const ColumnChunk *chunk =
            footer_chunk(batch->footer, batch->row_group, binding->leaves[i]);
        if (memchr(chunk->encodings, ENCODING_DELTA_BYTE_ARRAY, chunk->encoding_count))
            return true;
    }
    return false;
}

/* Passes the limit on to a decoder. A single row has no limit, since no batch can be smaller. */
static void limit_prefixes(const FileBatch *batch, ValueDecoder *decoder) {
    values_limit_prefixes(decoder, batch->rows.count > 1 ? batch->prefix_limit : 0);
}

static bool note_excess_prefixes(FileBatch *batch, const ValueDecoder *decoder) {
    if (!values_exceed_prefix_limit(decoder))
        return false;
    batch->excess_prefix_bytes = GREATER(batch->excess_prefix_bytes, decoder->prefix_bytes);
    return true;
}

static ColumnVectors load_leaf(FileBatch *batch, int index) {
    FileColumn *column = &batch->columns[index];
    uint32_t count = batch->rows.count;
    bool has_nulls;
    ColumnReader *reader = file_batch_reader(batch, index);
    limit_prefixes(batch, &reader->cursor.values);
    Vector stored = column_reader_read(reader, &batch->rows, &batch->base.scratch, &has_nulls);
    /*
     * The batch will be discarded, but a kernel may be about to use this column, so give
     * it NULLs.
     */
    if (note_excess_prefixes(batch, &reader->cursor.values))
        stored = vector_repeat(FORM_BYTES, scalar_placeholder(FORM_BYTES), FLAG_NULL, count,
                               &batch->base.scratch);
    if (!stored.codes)
        return converted(batch, column, stored, count);

    convert_dictionary(batch, index, &stored);
    ColumnVectors rows = rows_of_dictionary(batch, index, stored.codes);
    if (!has_nulls && !batch->base.columns[index].has_deferred_entries)
        rows.natural.flags = rows.typed.flags = NULL;
    return rows;
}

/* The first of a binding's leaves that has a RecordReader. */
static int first_record_leaf(const ColumnBinding *binding) {
    return binding->kind == BOUND_TO_LEAF;
}

/* `leaf` is a place among the binding's leaves. */
static RecordReader *record_reader_of(FileBatch *batch, FileColumn *column, int leaf) {
    size_t index = (size_t)(leaf - first_record_leaf(column->binding));
    if (index == BUFFER_COUNT(&column->record_readers, RecordReader *)) {
        RecordReader *reader = ARENA_NEW(batch->arena, RecordReader, 1);
        record_reader_init(reader, &batch->read, batch->arena);
        *BUFFER_PUSH(&column->record_readers, RecordReader *) = reader;
    }
    return BUFFER_ITEMS(&column->record_readers, RecordReader *)[index];
}

static const LeafRecords *read_records(FileBatch *batch, FileColumn *column, int leaf) {
    const ColumnBinding *binding = column->binding;
    for (int i = first_record_leaf(binding);
         column->records_row_group != batch->row_group && i < binding->leaf_count; i++)
        record_reader_open(
            record_reader_of(batch, column, i),
            (ChunkRef){batch->source, batch->footer, batch->row_group, binding->leaves[i]});
    column->records_row_group = batch->row_group;

    RecordReader *reader = record_reader_of(batch, column, leaf);
    limit_prefixes(batch, &reader->cursor.values);
    const LeafRecords *records = record_reader_read(reader, &batch->rows, &batch->base.scratch);
    note_excess_prefixes(batch, &reader->cursor.values);
    return records;
}

static Place place_of(FileBatch *batch, const SchemaNode *node) {
    return (Place){batch->source->name, batch->row_group,
                   schema_dotted_name(node, &batch->base.scratch)};
}

static ColumnVectors all_flagged(FileBatch *batch, const FileColumn *column, uint8_t flag) {
    ValueForm form = type_form(column->type);
    Vector rows = vector_repeat(form, scalar_placeholder(form), flag, batch->rows.count,
                                &batch->base.scratch);
    return (ColumnVectors){rows, rows};
}

static ColumnVectors load_pick(FileBatch *batch, FileColumn *column) {
    const ColumnBinding *binding = column->binding;
    const Pick *pick = &binding->pick;
    Scratch *scratch = &batch->base.scratch;
    PickInput input = {binding->node, .count = batch->rows.count,
                       .place = place_of(batch, binding->node)};
    if (pick->entry == PICK_BY_KEY) {
        input.key_leaf = batch->footer->schema.leaves[binding->leaves[0]];
        input.keys = read_records(batch, column, 0);
    }
    input.records = input.keys && input.leaf == input.key_leaf
                        ? input.keys
                        : read_records(batch, column, input.keys != NULL);
    /* The batch will be discarded, and its strings are not all there. */
    if (batch->excess_prefix_bytes)
        return all_flagged(batch, column, FLAG_NULL);
    if (pick->gives == PICK_VALUE)
        return converted(batch, column, pick_apply(pick, &input, scratch), input.count);
    Vector rows = pick->gives == PICK_ELEMENTS
                      ? pick_lists(pick, &input,
                                   converted(batch, column, pick_all_entries(&input, scratch),
                                             input.records->first_entry[input.count])
                                       .typed,
                                   scratch)
                      : pick_apply(pick, &input, scratch);
    return (ColumnVectors){rows, rows};
}

/* Where a writer has shredded a field, its binary values are mostly all NULL. */
static ColumnVectors with_variant(FileBatch *batch, FileColumn *column, ColumnVectors shredded) {
    const ColumnBinding *binding = column->binding;
    int last = binding->leaf_count - 1;
    VariantRows rows = {.values = read_records(batch, column, last), batch->rows.count};
    if (rows.values->value_count == 0)
        return shredded;
    rows.metadata = read_records(batch, column, last - 1);
    rows.place = place_of(batch, batch->footer->schema.leaves[binding->leaves[last]]);
    if (batch->excess_prefix_bytes)
        return shredded;
    Vector filled = variant_field_fill(binding->variant, &rows, &shredded.typed, column->type,
                                       batch->base.zone, &batch->base.scratch);
    return (ColumnVectors){filled, filled};
}

static ColumnVectors load_nested(FileBatch *batch, FileColumn *column) {
    const SchemaNode *node = column->binding->node;
    uint32_t count = batch->rows.count;
    int leaf_count = column->binding->leaf_count;
    column->assembly = (Assembly){SCRATCH_ARRAY(&batch->base.scratch, LeafCursor, leaf_count),
                                  leaf_count, place_of(batch, node)};
    for (int i = 0; i < leaf_count; i++)
        column->assembly.leaves[i].records = read_records(batch, column, i);

    /* The first leaf's first level says whether a row's whole value is NULL. */
    const LeafRecords *first = column->assembly.leaves[0].records;
    int present_level = node->max_definition - (node->repetition == REPETITION_REPEATED);
    Vector records = vector_allocate(FORM_INT, count, &batch->base.scratch);
    uint8_t *nulls = vector_own_flags(&records, count, &batch->base.scratch);
    for (uint32_t row = 0; row < count; row++) {
        ((int64_t *)records.values)[row] = row;
        nulls[row] = first->definitions.data[first->first_entry[row]] < present_level;
    }
    return with_cast(batch, column, records, count, &batch->base.scratch);
}

static ColumnVectors load_row_numbers(FileBatch *batch, FileColumn *column) {
    Vector numbers = vector_allocate(FORM_INT, batch->rows.count, &batch->base.scratch);
    int64_t before = batch->footer->row_groups[batch->row_group].first_row;
    for (uint32_t i = 0; i < batch->rows.count; i++)
        ((int64_t *)numbers.values)[i] = before + row_set_at(&batch->rows, i);
    return with_cast(batch, column, numbers, batch->rows.count, &batch->base.scratch);
}

static ColumnVectors load_by_binding(FileBatch *batch, int index) {
    static uint32_t first_entry_only[BATCH_ROWS]; /* all zeros: the codes of a constant */
    switch (batch->columns[index].binding->kind) {
    case BOUND_TO_LEAF:
        return load_leaf(batch, index);
    case BOUND_TO_NESTED:
        return load_nested(batch, &batch->columns[index]);
    case BOUND_TO_ROW_NUMBER:
        return load_row_numbers(batch, &batch->columns[index]);
    case BOUND_TO_PICK:
        return load_pick(batch, &batch->columns[index]);
    case BOUND_TO_VARIANT:
        return all_flagged(batch, &batch->columns[index], FLAG_NULL);
    case BOUND_TO_HOST:
        return all_flagged(batch, &batch->columns[index], FLAG_DEFERRED);
    default:
        return rows_of_dictionary(batch, index, first_entry_only);
    }
}

static void load_column(Batch *base, int index) {
    FileBatch *batch = (FileBatch *)base;
    FileColumn *column = &batch->columns[index];
    ColumnVectors rows = load_by_binding(batch, index);
    if (column->binding->variant)
        rows = with_variant(batch, column, rows);
    base->columns[index].rows = rows.typed;
    column->natural = rows.natural;
    column->natural_is_typed = rows.natural.values == rows.typed.values &&
                               rows.natural.flags == rows.typed.flags &&
                               rows.natural.scales == rows.typed.scales;
    column->natural_is_copied = false;
    column->loads++;
}

ColumnVectors file_batch_column(FileBatch *batch, int index) {
    const Vector *typed = batch_column(&batch->base, index);
    FileColumn *column = &batch->columns[index];
    column->natural.codes = typed->codes;
    return (ColumnVectors){column->natural_is_typed ? *typed : column->natural, *typed};
}

static void null_flat_rows(Vector *rows, const uint8_t *kept, uint32_t count, Scratch *scratch) {
    uint8_t *flags = vector_own_flags(rows, count, scratch);
    for (uint32_t i = 0; i < count; i++)
        flags[i] = kept[i] ? flags[i] : FLAG_NULL;
}

void file_batch_null_except(FileBatch *batch, int index, const uint8_t *kept) {
    FileColumn *column = &batch->columns[index];
    Vector *rows = &batch->base.columns[index].rows;
    Scratch *scratch = &batch->base.scratch;
    uint32_t count = batch->rows.count;
    if (!rows->codes) {
        null_flat_rows(rows, kept, count, scratch);
        if (!column->natural_is_typed)
            null_flat_rows(&column->natural, kept, count, scratch);
        return;
    }
    /* The last entry is NULL. That holds for a constant too, if it does not fit. */
    uint32_t *codes = SCRATCH_ARRAY(scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        codes[i] = kept[i] ? rows->codes[i] : rows->entries - 1;
    rows->codes = codes;
    rows->flags = batch->base.columns[index].entries.flags;
    column->natural.flags = column->natural_entries.flags;
}

static void narrow_natural(FileColumn *column, const uint16_t *kept, uint32_t count,
                           Scratch *scratch) {
    if (column->natural_is_typed || column->natural.codes)
        return;
    ValueForm form = column->binding->kind == BOUND_TO_NESTED
                         ? FORM_INT
                         : type_form(column->binding->conversion.type);
    column->natural = vector_select(&column->natural, form, kept, count,
                                    column->natural_is_copied ? NULL : scratch);
    column->natural_is_copied = true;
}

static void keep_rows(Batch *base, const uint16_t *kept, uint32_t count) {
    FileBatch *batch = (FileBatch *)base;
    for (int i = 0; i < base->column_count && count > 0; i++)
        if (base->columns[i].is_loaded)
            narrow_natural(&batch->columns[i], kept, count, &base->scratch);
    const uint16_t *offsets = batch->rows.offsets;
    if (offsets)
        for (uint32_t i = 0; i < count; i++)
            batch->narrowed_offsets[i] = offsets[kept[i]];
    else
        memcpy(batch->narrowed_offsets, kept, count * sizeof *kept);
    batch->rows.offsets = batch->narrowed_offsets;
    batch->rows.count = count;
}

/* Returns the cursor of one of a binding's leaves, or NULL if it is not open on this row group. */
static ChunkCursor *open_cursor(FileBatch *batch, FileColumn *column, int leaf) {
    if (leaf < first_record_leaf(column->binding))
        return column->open_row_group == batch->row_group ? &column->reader->cursor : NULL;
    return column->records_row_group == batch->row_group
               ? &record_reader_of(batch, column, leaf)->cursor
               : NULL;
}

int64_t file_batch_take_skipped_pages(FileBatch *batch, bool whole_row_group) {
    int64_t skipped = 0;
    for (int i = 0; i < batch->base.column_count; i++) {
        const ColumnBinding *binding = batch->columns[i].binding;
        for (int leaf = 0; leaf < binding->leaf_count; leaf++) {
            ChunkCursor *cursor = open_cursor(batch, &batch->columns[i], leaf);
            const ColumnChunk *chunk =
                footer_chunk(batch->footer, batch->row_group, binding->leaves[leaf]);
            if (cursor)
                skipped += chunk_cursor_take_skipped(cursor, whole_row_group);
            else if (whole_row_group && !binding->is_fallback)
                skipped += GREATER(chunk->data_page_count, 0);
        }
    }
    return skipped;
}
