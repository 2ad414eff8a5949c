#include "parquet/columns/record_reader.h"

#include "parquet/format/limits.h"

#define SHORT_ROW_ENTRIES 12

void record_reader_init(RecordReader *reader, ReadContext *context, Arena *arena) {
    chunk_cursor_init(&reader->cursor, context, arena);
    reader->records = (LeafRecords){buffer_in(arena), buffer_in(arena), buffer_in(arena)};
}

static void rewind_chunk(RecordReader *reader) {
    reader->cursor.next_offset = reader->cursor.pages.start;
    reader->next_row = 0;
    reader->entries_left = chunk_of(reader->cursor.pages.ref)->value_count;
    reader->page_entries_left = 0;
    reader->window_at = reader->window_size = 0;
}

void record_reader_open(RecordReader *reader, ChunkRef ref) {
    chunk_cursor_open(&reader->cursor, ref);
    rewind_chunk(reader);
}

static void enter_page(RecordReader *reader, int64_t offset) {
    ChunkCursor *cursor = &reader->cursor;
    chunk_cursor_find_page(cursor, offset);
    if (reader->entries_left != ABSENT) {
        if (cursor->header.value_count > reader->entries_left)
            host_fail(FAIL_CORRUPT, cursor->pages.place,
                      "pages hold more values than their column chunk claims");
        reader->entries_left -= cursor->header.value_count;
    }
    /*
     * Strings point into their pages. Until a value is kept, earlier pages' buffers can be reused.
     */
    if (reader->records.value_count == 0)
        chunk_cursor_start_batch(cursor);
    chunk_cursor_start_page(cursor);
    reader->page_entries_left = cursor->header.value_count;
    reader->window_at = reader->window_size = 0;
}

/* After a jump the number of entries left is unknown, so the index tells which page is the last. */
static bool has_next_page(const RecordReader *reader) {
    const ChunkCursor *cursor = &reader->cursor;
    if (reader->entries_left != ABSENT)
        return reader->entries_left > 0;
    return cursor->page_offset < cursor->index.pages[cursor->index.page_count - 1].range.offset;
}

/* Makes the window hold at least one unread entry. Returns false at the end of the chunk. */
static bool fill_window(RecordReader *reader) {
    if (reader->window_at < reader->window_size)
        return true;
    if (reader->page_entries_left == 0) {
        if (!has_next_page(reader))
            return false;
        enter_page(reader, reader->cursor.next_offset);
    }
    host_poll();
    reader->window_at = 0;
    reader->window_size = (uint32_t)LESSER(reader->page_entries_left, LEVEL_WINDOW);
    reader->page_entries_left -= (int32_t)reader->window_size;
    levels_read(&reader->cursor.repetition, reader->window_size, reader->repetitions);
    levels_read(&reader->cursor.definition, reader->window_size, reader->definitions);
    return true;
}

/* Jumps to the page that holds `row`, if the offset index allows it and that saves anything. */
static void jump_toward(RecordReader *reader, int64_t row) {
    ChunkCursor *cursor = &reader->cursor;
    const OffsetIndex *index = chunk_cursor_index(cursor);
    const PageLocation *page =
        index->page_count ? &index->pages[offset_index_find(index, row)] : NULL;
    if (!page || (page->first_row <= reader->next_row && row >= reader->next_row))
        return;

    reader->entries_left = ABSENT;
    reader->next_row = page->first_row;
    enter_page(reader, page->range.offset);
    /* Some writers index pages that start in the middle of a row. */
    if (!fill_window(reader) || reader->repetitions[0] != 0) {
        cursor->index.page_count = 0;
        rewind_chunk(reader);
    }
}

static void keep_values(RecordReader *reader, size_t count, Scratch *scratch) {
    ChunkCursor *cursor = &reader->cursor;
    size_t width = form_width(leaf_form(cursor->values.leaf));
    uint8_t *to = buffer_extend(&reader->records.values, count * width);
    for (uint32_t step; count > 0; count -= step, to += step * width) {
        uint32_t codes[BATCH_ROWS];
        step = (uint32_t)LESSER(count, BATCH_ROWS);
        if (cursor->values.layout == LAYOUT_CODES) {
            values_read(&cursor->values, step, codes, scratch);
            dictionary_gather(&cursor->dictionary, codes, step, to);
        } else {
            values_read(&cursor->values, step, to, scratch);
        }
    }
}

/*
 * Consumes the window's entries before `stop`, and their values. They are appended to the records,
 * or dropped if `scratch` is NULL.
 */
static void consume_window(RecordReader *reader, uint32_t stop, Scratch *scratch) {
    LeafRecords *records = &reader->records;
    uint32_t from = reader->window_at, count = stop - from;
    size_t present =
        count_bytes_equal(reader->definitions + from, count, reader->cursor.definition.highest);
    reader->window_at = stop;
    if (!scratch) {
        values_skip(&reader->cursor.values, present);
        return;
    }
    if (records->definitions.size + count > MAX_BATCH_VALUES)
        host_fail(FAIL_LIMIT, reader->cursor.pages.place,
                  "neighbouring rows hold more than %d nested values", MAX_BATCH_VALUES);
    buffer_append(&records->repetitions, reader->repetitions + from, count);
    buffer_append(&records->definitions, reader->definitions + from, count);
    keep_values(reader, present, scratch);
    records->value_count += (uint32_t)present;
}

/* Passes over as many as `*starts_left` starts of rows, and returns the next one, or NULL. */
static const uint8_t *find_start_after(const uint8_t *at, const uint8_t *end,
                                       int64_t *starts_left) {
    /* So many entries cannot hold more starts than are left, so those need only be counted. */
    for (size_t safe; (safe = (size_t)LESSER(*starts_left, end - at)) >= 8; at += safe)
        *starts_left -= (int64_t)count_bytes_equal(at, safe, 0);
    for (; (at = memchr(at, 0, (size_t)(end - at))) && *starts_left > 0; at++)
        --*starts_left;
    return at;
}

/*
 * Consumes `count` rows, and keeps them unless `scratch` is NULL. A row ends at the next repetition
 * level of zero, which may be in a later page.
 */
static void consume_rows(RecordReader *reader, int64_t count, Scratch *scratch) {
    const Place *place = &reader->cursor.pages.place;
    int64_t starts_left = count;
    if (!fill_window(reader) || reader->repetitions[reader->window_at] != 0)
        host_fail(
            FAIL_CORRUPT, *place,
            "nested column has fewer rows than its row group, or starts in the middle of one");

    bool found_end = false;
    while (!found_end && fill_window(reader)) {
        const uint8_t *at = reader->repetitions + reader->window_at,
                      *end = reader->repetitions + reader->window_size;
        at = find_start_after(at, end, &starts_left);
        found_end = at != NULL;
        consume_window(reader, at ? (uint32_t)(at - reader->repetitions) : reader->window_size,
                       scratch);
    }
    reader->next_row += count;
    /* Every row must have been found, and another must follow unless the row group ends here. */
    if (starts_left > 0 ||
        found_end == (reader->next_row == row_count_of(reader->cursor.pages.ref)))
        host_fail(FAIL_CORRUPT, *place, "nested column's row count disagrees with its row group's");
}

/* Finds where each of the `count` rows starts among the entries and among the values. */
static void mark_rows(LeafRecords *records, uint32_t count, uint8_t highest_definition,
                      Scratch *scratch) {
    const uint8_t *repetitions = records->repetitions.data;
    uint32_t entries = (uint32_t)records->repetitions.size, entry = 0, value = 0;
    records->first_entry = SCRATCH_ARRAY(scratch, uint32_t, count + 1);
    records->first_value = SCRATCH_ARRAY(scratch, uint32_t, count + 1);
    /* For short rows, it is quicker to note every entry as the next row's start until one is. */
    bool are_short = entries <= (size_t)count * SHORT_ROW_ENTRIES;
    for (uint32_t row = 0; are_short && entry < entries; entry++) {
        records->first_entry[row] = entry;
        records->first_value[row] = value;
        row += repetitions[entry] == 0;
        value += records->definitions.data[entry] == highest_definition;
    }
    for (uint32_t row = 0; !are_short && row < count; row++) {
        const uint8_t *next = memchr(repetitions + entry + 1, 0, entries - entry - 1);
        uint32_t end = next ? (uint32_t)(next - repetitions) : entries;
        records->first_entry[row] = entry;
        records->first_value[row] = value;
        value += records->value_count == entries
                     ? end - entry
                     : (uint32_t)count_bytes_equal(records->definitions.data + entry, end - entry,
                                                   highest_definition);
        entry = end;
    }
    records->first_entry[count] = entries;
    records->first_value[count] = records->value_count;
}

const LeafRecords *record_reader_read(RecordReader *reader, const RowSet *rows, Scratch *scratch) {
    LeafRecords *records = &reader->records;
    records->repetitions.size = records->definitions.size = records->values.size = 0;
    records->value_count = 0;
    reader->cursor.expects_few_rows = rows->count == 1;
    chunk_cursor_start_batch(&reader->cursor);

    /* Each turn reads one run of consecutive rows. */
    for (uint32_t done = 0, run; done < rows->count; done += run) {
        int64_t row = row_set_at(rows, done);
        run = rows->offsets ? 1 : rows->count;
        while (done + run < rows->count && row_set_at(rows, done + run) == row + run)
            run++;

        if (row != reader->next_row)
            jump_toward(reader, row);
        if (row < reader->next_row)
            rewind_chunk(reader);
        if (row > reader->next_row)
            consume_rows(reader, row - reader->next_row, NULL);
        consume_rows(reader, run, scratch);
    }
    mark_rows(records, rows->count, reader->cursor.values.leaf->max_definition, scratch);
    return records;
}
