#include "parquet/write/column_writer.h"

#include "parquet/metadata/bloom.h"
#include "parquet/write/rle_encoder.h"

ColumnWriter column_writer_for(const SchemaNode *leaf, PageWriter *page_writer,
                               bool has_bloom_filter, Place place, Arena *arena) {
    ByteBuffer empty = buffer_in(arena);
    bool is_boolean = leaf->physical == PHYSICAL_BOOLEAN;
    return (ColumnWriter){.values = empty,
                          .definitions = empty,
                          .repetitions = empty,
                          .page_ends_at = PAGE_BYTES,
                          .max_definition = leaf->max_definition,
                          .is_repeated = leaf->max_repetition > 0,
                          .leaf = leaf,
                          .page_writer = page_writer,
                          .place = place,
                          .dictionary_state = is_boolean ? OUT_OF_USE : ON_TRIAL,
                          .dictionary = dictionary_builder_in(arena),
                          .has_bloom_filter = has_bloom_filter && !is_boolean,
                          .hashes = empty,
                          .pages = empty,
                          .dictionary_page = empty,
                          .data_pages = empty};
}

static PlainValues values_of(const ColumnWriter *column, const PageRecord *page, size_t offset) {
    const uint8_t *start = column->values.data ? column->values.data + offset : (const uint8_t *)"";
    return (PlainValues){{start, page->value_bytes}, page->value_count, leaf_width(column->leaf)};
}

static void add_hashes(ColumnWriter *column, PlainValues values) {
    const uint8_t *at = values.bytes.data;
    for (size_t i = 0; column->has_bloom_filter && i < values.count; i++)
        *BUFFER_PUSH(&column->hashes, uint64_t) = bloom_hash(take_plain_value(&at, values.width));
}

static void put_levels(ByteBuffer *body, const uint8_t *levels, size_t count, uint8_t highest) {
    size_t start = body->size;
    buffer_extend(body, sizeof(uint32_t));
    rle_encode_levels(body, levels, count, bit_width_for(highest));
    uint32_t size = (uint32_t)(body->size - start - sizeof size);
    memcpy(body->data + start, &size, sizeof size);
}

/* Returns NULL if the dictionary is full. */
static const uint32_t *codes_of(ColumnWriter *column, PlainValues values) {
    uint32_t *codes = buffer_replace(&column->page_writer->codes, values.count * sizeof *codes);
    return dictionary_builder_encode(&column->dictionary, values, codes) ? codes : NULL;
}

static Encoding put_values(ColumnWriter *column, PlainValues values, ByteBuffer *body) {
    const uint32_t *codes = column->dictionary_state == IN_USE ? codes_of(column, values) : NULL;
    if (codes) {
        int bit_width = bit_width_for(column->dictionary.count - 1);
        *BUFFER_PUSH(body, uint8_t) = (uint8_t)bit_width;
        rle_encode_codes(body, codes, values.count, bit_width);
        return ENCODING_RLE_DICTIONARY;
    }
    column->dictionary_state = OUT_OF_USE;
    add_hashes(column, values);
    if (column->leaf->physical == PHYSICAL_BOOLEAN)
        pack_booleans(body, values.bytes.data, values.count);
    else
        buffer_append(body, values.bytes.data, values.bytes.size);
    return ENCODING_PLAIN;
}

static void write_held_pages(ColumnWriter *column) {
    ByteBuffer *body = &column->page_writer->body;
    size_t entry = 0, offset = 0;
    while (column->written_page_count < BUFFER_COUNT(&column->pages, PageRecord)) {
        PageRecord *page = BUFFER_ITEMS(&column->pages, PageRecord) + column->written_page_count++;
        body->size = 0;
        if (column->is_repeated)
            put_levels(body, column->repetitions.data + entry, page->entry_count,
                       column->leaf->max_repetition);
        put_levels(body, column->definitions.data + entry, page->entry_count,
                   column->max_definition);
        page->encoding = put_values(column, values_of(column, page, offset), body);

        size_t start = column->data_pages.size;
        column->uncompressed_size += page_write(
            column->page_writer,
            (NewPage){PAGE_DATA, page->encoding, page->entry_count, {body->data, body->size}},
            &column->data_pages, column->place);
        page->stored_size = column->data_pages.size - start;
        entry += page->entry_count;
        offset += page->value_bytes;
    }
    column->values.size = column->definitions.size = column->repetitions.size = 0;
    column->held_entries = column->held_bytes = 0;
    column->page_ends_at = PAGE_BYTES;
}

static void drop_dictionary(ColumnWriter *column) {
    buffer_release(&column->dictionary.entries);
    buffer_release(&column->dictionary.slots);
    column->dictionary.count = 0;
    column->dictionary_state = OUT_OF_USE;
}

/* A dictionary pays for its codes once a third of the values are repeats. */
static void try_dictionary(ColumnWriter *column, PlainValues values) {
    if (!codes_of(column, values))
        drop_dictionary(column);
    else if (values.count > 0 && 2 * column->value_count >= 3 * (size_t)column->dictionary.count)
        column->dictionary_state = IN_USE;
}

void column_close_page(ColumnWriter *column) {
    PageRecord page = {column->row_count, column->definitions.size - column->held_entries,
                       .value_bytes = column->values.size - column->held_bytes};
    const uint8_t *definitions = column->definitions.data + column->held_entries;
    for (size_t i = 0; i < page.entry_count; i++)
        page.value_count += definitions[i] == column->max_definition;
    PlainValues values = values_of(column, &page, column->held_bytes);
    page.bounds = bounds_of_values(column->leaf, values);
    *BUFFER_PUSH(&column->pages, PageRecord) = page;

    column->row_count += column->page_rows;
    column->value_count += page.value_count;
    column->page_rows = 0;
    column->held_entries = column->definitions.size;
    column->held_bytes = column->values.size;
    column->page_ends_at = column->held_entries + column->held_bytes + PAGE_BYTES;
    if (column->dictionary_state == ON_TRIAL)
        try_dictionary(column, values);
    if (column->dictionary_state != ON_TRIAL)
        write_held_pages(column);
}

void column_finish(ColumnWriter *column) {
    if (column->page_rows > 0)
        column_close_page(column);
    if (column->dictionary_state == ON_TRIAL)
        drop_dictionary(column);
    write_held_pages(column);

    const DictionaryBuilder *dictionary = &column->dictionary;
    Bytes entries = {dictionary->entries.data, dictionary->entries.size};
    if (dictionary->count == 0)
        return;
    add_hashes(column, (PlainValues){entries, dictionary->count, leaf_width(column->leaf)});
    column->uncompressed_size += page_write(
        column->page_writer, (NewPage){PAGE_DICTIONARY, ENCODING_PLAIN, dictionary->count, entries},
        &column->dictionary_page, column->place);
}

size_t column_size(const ColumnWriter *column) {
    return column->data_pages.size + column->values.size + column->definitions.size +
           column->repetitions.size +
           (column->dictionary_state == ON_TRIAL ? 0 : column->dictionary.entries.size);
}

size_t column_working_memory(const ColumnWriter *column) {
    return column->dictionary.slots.size + column->hashes.size;
}
