#include "base/buffer.h"

void *buffer_replace(ByteBuffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity) {
        /* Pages of one column differ a little in size; the headroom saves most reallocations. */
        size_t capacity = size + (buffer->data ? size / 8 : 0);
        buffer_release(buffer);
        buffer->data = arena_alloc(buffer->arena, capacity + SLACK_BYTES);
        buffer->capacity = capacity;
    }
    buffer->size = size;
    memset(buffer->data + size, 0, SLACK_BYTES);
    return buffer->data;
}

void buffer_grow(ByteBuffer *buffer, size_t capacity) {
    capacity = GREATER(capacity, buffer->capacity * 2 + SLACK_BYTES);
    buffer->data = buffer->data ? arena_resize(buffer->data, capacity + SLACK_BYTES)
                                : arena_alloc(buffer->arena, capacity + SLACK_BYTES);
    buffer->capacity = capacity;
}

void buffer_release(ByteBuffer *buffer) {
    if (buffer->data)
        arena_free(buffer->data);
    *buffer = buffer_in(buffer->arena);
}
