#include "engine/rows/row_buffer.h"

RowBuffer row_buffer_in(const ValueType *types, int column_count, Arena *arena) {
    return (RowBuffer){stored_rows_view(types, column_count, arena), arena,
                       .heap = buffer_in(arena)};
}

static void *resized(RowBuffer *buffer, void *array, size_t width) {
    size_t size = buffer->capacity * width + SLACK_BYTES;
    return array ? arena_resize(array, size) : arena_alloc(buffer->arena, size);
}

/* Adds undefined rows, and returns the index of the first. */
static uint32_t extend(RowBuffer *buffer, uint32_t count) {
    StoredRows *rows = &buffer->rows;
    if (count > buffer->capacity - rows->count) {
        buffer->capacity = (uint32_t)LESSER(
            GREATER(2 * (size_t)buffer->capacity, rows->count + count), UINT32_MAX);
        for (int i = 0; i < rows->column_count; i++) {
            Vector *column = &rows->columns[i];
            column->values = resized(buffer, column->values, stored_width(rows->types[i]));
            if (column->flags)
                column->flags = resized(buffer, column->flags, 1);
            if (rows->types[i].is_loose)
                column->scales = resized(buffer, column->scales, 1);
        }
    }
    rows->count += count;
    return rows->count - count;
}

/* A column gets its flags only when a value first needs one. */
static void give_flags(RowBuffer *buffer, Vector *column) {
    if (!column->flags)
        column->flags = memset(resized(buffer, NULL, 1), 0, buffer->rows.count);
}

static uint64_t add_entry(RowBuffer *buffer, Bytes bytes) {
    size_t offset = buffer->heap.size;
    uint32_t size = (uint32_t)bytes.size;
    uint8_t *entry = buffer_extend(&buffer->heap, sizeof size + size);
    memcpy(entry, &size, sizeof size);
    copy_with_slack(entry + sizeof size, bytes.data, size);
    return offset;
}

static void copy_positions(void *to, const void *from, size_t width, const uint32_t *codes,
                           uint32_t count) {
    if (codes)
        gather_by_u32(to, from, width, codes, count);
    else
        memcpy(to, from, width * count);
}

static void append_flags(RowBuffer *buffer, Vector *column, uint32_t first, const Vector *from,
                         uint32_t count) {
    uint8_t flags[BATCH_ROWS];
    if (from->flags)
        copy_positions(flags, from->flags, 1, from->codes, count);
    if (from->flags && flags_summary(flags, count)) {
        give_flags(buffer, column);
        memcpy(column->flags + first, flags, count);
    } else if (column->flags) {
        memset(column->flags + first, 0, count);
    }
}

static Bytes string_in_row(const Vector *vector, uint32_t row) {
    return ((const Bytes *)vector->values)[vector_position(vector, row)];
}

static void append_column(RowBuffer *buffer, int index, uint32_t first, const Vector *from,
                          const Vector *images, uint32_t count) {
    ValueType type = buffer->rows.types[index];
    Vector *column = &buffer->rows.columns[index];
    size_t width = stored_width(type);
    uint8_t *values = (uint8_t *)column->values + first * width;
    append_flags(buffer, column, first, from, count);
    if (type_form(type) == FORM_BYTES) {
        for (uint32_t row = 0; row < count; row++)
            ((uint64_t *)values)[row] = add_entry(buffer, vector_flag(column, first + row)
                                                              ? scalar_placeholder(FORM_BYTES).bytes
                                                              : string_in_row(from, row));
        return;
    }

    copy_positions(values, from->values, width, from->codes, count);
    if (column->scales && from->scales)
        copy_positions(column->scales + first, from->scales, 1, from->codes, count);
    else if (column->scales)
        memset(column->scales + first, type.scale, count);
    for (uint32_t row = 0; images->values && column->flags && row < count; row++)
        if (column->flags[first + row] & FLAG_DEFERRED)
            set_exact(values, type_form(type), row, add_entry(buffer, string_in_row(images, row)));
}

static void note_heap(RowBuffer *buffer) {
    buffer->rows.heap = buffer->heap.data;
    buffer->rows.heap_size = buffer->heap.size;
}

void row_buffer_append(RowBuffer *buffer, const Vector *columns, const Vector *images,
                       uint32_t count) {
    uint32_t first = extend(buffer, count);
    for (int i = 0; i < buffer->rows.column_count; i++)
        append_column(buffer, i, first, &columns[i], &images[i], count);
    note_heap(buffer);
}

void row_buffer_append_stored(RowBuffer *buffer, const StoredRows *from) {
    uint32_t first = extend(buffer, from->count);
    size_t heap_offset = buffer->heap.size;
    for (int i = 0; i < from->column_count; i++)
        if (from->columns[i].flags)
            give_flags(buffer, &buffer->rows.columns[i]);
    buffer_extend(&buffer->heap, from->heap_size);
    note_heap(buffer);
    stored_rows_copy(&buffer->rows, first, heap_offset, from);
}

static Vector images_in(const StoredRows *from, ValueType type, const Vector *values,
                        uint32_t count, Scratch *scratch) {
    if (type.id != TYPE_DECIMAL || !(flags_summary(values->flags, count) & FLAG_DEFERRED))
        return (Vector){0};
    Vector images = vector_allocate(FORM_BYTES, count, scratch);
    for (uint32_t row = 0; row < count; row++)
        if (values->flags[row] & FLAG_DEFERRED)
            ((Bytes *)images.values)[row] =
                stored_rows_entry(from, (uint64_t)exact_at(values->values, type_form(type), row));
    return images;
}

void row_buffer_append_chosen(RowBuffer *buffer, const StoredRows *from, const uint32_t *indexes,
                              uint32_t count, Scratch *scratch) {
    uint32_t first = extend(buffer, count);
    for (int i = 0; i < from->column_count; i++) {
        Vector values = stored_rows_gather(from, i, indexes, count, scratch),
               images = images_in(from, from->types[i], &values, count, scratch);
        append_column(buffer, i, first, &values, &images, count);
    }
    note_heap(buffer);
}

void row_buffer_clear(RowBuffer *buffer, bool shrinks) {
    StoredRows *rows = &buffer->rows;
    rows->count = 0;
    rows->heap_size = buffer->heap.size = 0;
    if (!shrinks)
        return;
    for (Vector *column = rows->columns; column < rows->columns + rows->column_count; column++) {
        void *arrays[] = {column->values, column->flags, column->scales};
        for (int i = 0; i < COUNT_OF(arrays); i++)
            if (arrays[i])
                arena_free(arrays[i]);
        *column = (Vector){0};
    }
    buffer->capacity = 0;
    buffer_release(&buffer->heap);
}
