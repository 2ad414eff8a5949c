/* The numbers that are put here are the ids of the matching struct in parquet.thrift. */
#include "parquet/write/chunk_metadata.h"

#include "parquet/metadata/bloom.h"

/* This gives one false match in a hundred. */
#define BLOOM_BITS_FOR_A_VALUE 11

typedef enum BoundaryOrder { UNORDERED, ASCENDING, DESCENDING } BoundaryOrder;

#define FOR_EACH_PAGE(page, column)                                           \
    for (const PageRecord *page = BUFFER_ITEMS(&(column)->pages, PageRecord); \
         page < BUFFER_ITEMS(&(column)->pages, PageRecord) + (column)->written_page_count; page++)

static ValueBounds bounds_of_chunk(const ColumnWriter *column) {
    ValueBounds bounds = {0};
    FOR_EACH_PAGE (page, column)
        bounds_widen(column->leaf, &bounds, &page->bounds);
    return bounds;
}

static void add_path(const SchemaNode *node, ByteBuffer *to) {
    if (node->depth > 1)
        add_path(node->parent, to);
    thrift_add_binary(to, node->name);
}

static void put_statistics(const ColumnWriter *column, size_t entry_count, ThriftStruct *out) {
    ValueBounds bounds = bounds_of_chunk(column);
    ThriftStruct statistics = thrift_put_struct(out, 12);
    thrift_put_i64(&statistics, 3, (int64_t)(entry_count - column->value_count));
    if (bounds.has_values && !bounds.is_unbounded) {
        thrift_put_binary(&statistics, 5, new_bound_bytes(&bounds.max));
        thrift_put_binary(&statistics, 6, new_bound_bytes(&bounds.min));
        thrift_put_bool(&statistics, 7, bounds.max.is_exact);
        thrift_put_bool(&statistics, 8, bounds.min.is_exact);
    }
    if (leaf_is_float(column->leaf))
        thrift_put_i64(&statistics, 9, bounds.nan_count);
    thrift_put_end(&statistics);
}

static void add_page_count(ByteBuffer *to, PageType type, Encoding encoding, size_t count) {
    if (count == 0)
        return;
    ThriftStruct counted = thrift_struct_in(to);
    thrift_put_i32(&counted, 1, type);
    thrift_put_i32(&counted, 2, encoding);
    thrift_put_i32(&counted, 3, (int32_t)count);
    thrift_put_end(&counted);
}

void write_column_metadata(const ColumnWriter *column, ChunkPlacement placement, ByteBuffer *to) {
    size_t entry_count = 0, coded_pages = 0, dictionary_size = column->dictionary_page.size;
    FOR_EACH_PAGE (page, column) {
        entry_count += page->entry_count;
        coded_pages += page->encoding == ENCODING_RLE_DICTIONARY;
    }
    size_t plain_pages = column->written_page_count - coded_pages;

    ThriftStruct out = thrift_struct_in(to);
    thrift_put_i32(&out, 1, column->leaf->physical);
    thrift_put_list(&out, 2, THRIFT_I32, 2 + (coded_pages > 0));
    thrift_add_integer(to, ENCODING_PLAIN);
    thrift_add_integer(to, ENCODING_RLE);
    if (coded_pages > 0)
        thrift_add_integer(to, ENCODING_RLE_DICTIONARY);
    thrift_put_list(&out, 3, THRIFT_BINARY, column->leaf->depth);
    add_path(column->leaf, to);
    thrift_put_i32(&out, 4, column->page_writer->codec);
    thrift_put_i64(&out, 5, (int64_t)entry_count);
    thrift_put_i64(&out, 6, (int64_t)column->uncompressed_size);
    thrift_put_i64(&out, 7, (int64_t)(dictionary_size + column->data_pages.size));
    thrift_put_i64(&out, 9, placement.start + (int64_t)dictionary_size);
    if (dictionary_size > 0)
        thrift_put_i64(&out, 11, placement.start);
    put_statistics(column, entry_count, &out);
    thrift_put_list(&out, 13, THRIFT_STRUCT,
                    (size_t)(dictionary_size > 0) + (coded_pages > 0) + (plain_pages > 0));
    add_page_count(to, PAGE_DICTIONARY, ENCODING_PLAIN, dictionary_size > 0);
    add_page_count(to, PAGE_DATA, ENCODING_RLE_DICTIONARY, coded_pages);
    add_page_count(to, PAGE_DATA, ENCODING_PLAIN, plain_pages);
    if (placement.bloom_filter.size > 0) {
        thrift_put_i64(&out, 14, placement.bloom_filter.offset);
        thrift_put_i32(&out, 15, (int32_t)placement.bloom_filter.size);
    }
    thrift_put_end(&out);
}

static BoundaryOrder order_of_pages(const ColumnWriter *column) {
    const ValueBounds *previous = NULL;
    bool rises = false, falls = false;
    FOR_EACH_PAGE (page, column) {
        if (!page->bounds.has_values)
            continue;
        if (previous) {
            int by_min = new_bound_compare(column->leaf, &page->bounds.min, &previous->min),
                by_max = new_bound_compare(column->leaf, &page->bounds.max, &previous->max);
            rises |= by_min > 0 || by_max > 0;
            falls |= by_min < 0 || by_max < 0;
        }
        previous = &page->bounds;
    }
    return !falls ? ASCENDING : !rises ? DESCENDING : UNORDERED;
}

void write_column_index(const ColumnWriter *column, ByteBuffer *to) {
    if (bounds_of_chunk(column).is_unbounded)
        return;
    size_t count = column->written_page_count;
    ThriftStruct out = thrift_struct_in(to);
    thrift_put_list(&out, 1, THRIFT_BOOL, count);
    FOR_EACH_PAGE (page, column)
        thrift_add_bool(to, !page->bounds.has_values);
    thrift_put_list(&out, 2, THRIFT_BINARY, count);
    FOR_EACH_PAGE (page, column)
        thrift_add_binary(to, new_bound_bytes(&page->bounds.min));
    thrift_put_list(&out, 3, THRIFT_BINARY, count);
    FOR_EACH_PAGE (page, column)
        thrift_add_binary(to, new_bound_bytes(&page->bounds.max));
    thrift_put_i32(&out, 4, order_of_pages(column));
    thrift_put_list(&out, 5, THRIFT_I64, count);
    FOR_EACH_PAGE (page, column)
        thrift_add_integer(to, (int64_t)(page->entry_count - page->value_count));
    if (leaf_is_float(column->leaf)) {
        thrift_put_list(&out, 8, THRIFT_I64, count);
        FOR_EACH_PAGE (page, column)
            thrift_add_integer(to, page->bounds.nan_count);
    }
    thrift_put_end(&out);
}

void write_offset_index(const ColumnWriter *column, ChunkPlacement placement, ByteBuffer *to) {
    int64_t offset = placement.start + (int64_t)column->dictionary_page.size;
    ThriftStruct out = thrift_struct_in(to);
    thrift_put_list(&out, 1, THRIFT_STRUCT, column->written_page_count);
    FOR_EACH_PAGE (page, column) {
        ThriftStruct location = thrift_struct_in(to);
        thrift_put_i64(&location, 1, offset);
        thrift_put_i32(&location, 2, (int32_t)page->stored_size);
        thrift_put_i64(&location, 3, page->first_row);
        thrift_put_end(&location);
        offset += (int64_t)page->stored_size;
    }
    thrift_put_end(&out);
}

void write_bloom_filter(const ColumnWriter *column, ByteBuffer *to) {
    if (!column->has_bloom_filter)
        return;
    /* Arrow reads only filters whose size is a power of two. */
    size_t count = BUFFER_COUNT(&column->hashes, uint64_t), size = BLOOM_BLOCK_BYTES;
    while (8 * size < BLOOM_BITS_FOR_A_VALUE * count && size < LARGEST_BLOOM_FILTER_BYTES)
        size *= 2;
    ThriftStruct header = thrift_struct_in(to);
    thrift_put_i32(&header, 1, (int32_t)size);
    /* The algorithm, the hash and the compression are each the first of their kind. */
    for (int id = 2; id <= 4; id++)
        thrift_put_choice(&header, id, 1);
    thrift_put_end(&header);
    uint8_t *bits = memset(buffer_extend(to, size), 0, size);
    for (size_t i = 0; i < count; i++)
        bloom_insert(bits, size, BUFFER_ITEMS(&column->hashes, uint64_t)[i]);
}
