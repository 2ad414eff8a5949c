#include "parquet/thrift.h"

#include "parquet/limits.h"

/* Skipping is most of the cost of a wide footer, so it passes bare pointers. NULL means failure. */
typedef const uint8_t *Cursor;

static Cursor skip_struct(Cursor at, Cursor end, int depth);
static Cursor skip_rare_value(Cursor at, Cursor end, int type, int depth);

ALWAYS_INLINE Cursor skip_varint(Cursor at, Cursor end) {
    while (at < end)
        if (*at++ < 0x80)
            return at;
    return NULL;
}

ALWAYS_INLINE Cursor skip_bytes(Cursor at, Cursor end, uint64_t size) {
    return size <= (uint64_t)(end - at) ? at + size : NULL;
}

ALWAYS_INLINE Cursor skip_binary(Cursor at, Cursor end) {
    uint64_t size;
    return read_varint(&at, end, &size) ? skip_bytes(at, end, size) : NULL;
}

ALWAYS_INLINE Cursor read_list_header(Cursor at, Cursor end, int *type, uint64_t *count) {
    if (at == end)
        return NULL;
    *type = *at & 0x0f;
    *count = *at++ >> 4;
    if (*count == 15 && !read_varint(&at, end, count))
        return NULL;
    return *count <= (uint64_t)(end - at) ? at : NULL;
}

/* Unlike a field, an element spends a byte on a boolean. */
ALWAYS_INLINE Cursor skip_element(Cursor at, Cursor end, int type, int depth) {
    if (type >= THRIFT_I16 && type <= THRIFT_I64)
        return skip_varint(at, end);
    if (type == THRIFT_BINARY)
        return skip_binary(at, end);
    if (type == THRIFT_STRUCT)
        return skip_struct(at, end, depth + 1);
    return skip_rare_value(at, end, type, depth + 1);
}

ALWAYS_INLINE Cursor skip_list(Cursor at, Cursor end, int depth) {
    int type = 0;
    uint64_t count = 0;
    at = read_list_header(at, end, &type, &count);
    for (; at && count; count--)
        at = skip_element(at, end, type, depth);
    return at;
}

static Cursor skip_map(Cursor at, Cursor end, int depth) {
    uint64_t count;
    if (!read_varint(&at, end, &count))
        return NULL;
    if (count == 0)
        return at;
    if (at == end)
        return NULL;
    uint8_t types = *at++;
    for (; at && count; count--) {
        at = skip_element(at, end, types >> 4, depth);
        if (at)
            at = skip_element(at, end, types & 0x0f, depth);
    }
    return at;
}

static Cursor skip_rare_value(Cursor at, Cursor end, int type, int depth) {
    if (depth > MAX_THRIFT_DEPTH)
        return NULL;
    switch (type) {
    case THRIFT_BOOL:
    case THRIFT_FALSE:
    case THRIFT_I8:
        return skip_bytes(at, end, 1);
    case THRIFT_DOUBLE:
        return skip_bytes(at, end, 8);
    case THRIFT_UUID:
        return skip_bytes(at, end, 16);
    case THRIFT_LIST:
    case THRIFT_SET:
        return skip_list(at, end, depth);
    case THRIFT_MAP:
        return skip_map(at, end, depth);
    default:
        return NULL;
    }
}

ALWAYS_INLINE Cursor skip_field_value(Cursor at, Cursor end, int type, int depth) {
    if (type >= THRIFT_I16 && type <= THRIFT_I64)
        return skip_varint(at, end);
    if (type == THRIFT_LIST)
        return skip_list(at, end, depth);
    if (type == THRIFT_BOOL || type == THRIFT_FALSE)
        return at;
    return skip_element(at, end, type, depth);
}

static Cursor skip_struct(Cursor at, Cursor end, int depth) {
    if (depth > MAX_THRIFT_DEPTH)
        return NULL;
    while (at && at < end) {
        uint8_t header = *at++;
        if ((header & 0x0f) == THRIFT_STOP)
            return at;
        if (RARELY(header >> 4 == 0)) {
            at = skip_varint(at, end);
            if (!at)
                break;
        }
        at = skip_field_value(at, end, header & 0x0f, depth);
    }
    return NULL;
}

static void move_to(Thrift *in, Cursor at) {
    if (at)
        in->at = at;
    else
        thrift_fail(in);
}

void thrift_skip(Thrift *in, int type) {
    move_to(in, skip_field_value(in->at, in->end, type, 0));
}

uint32_t thrift_list(Thrift *in, ThriftType element) {
    int type = 0;
    uint64_t count = 0;
    Cursor first = read_list_header(in->at, in->end, &type, &count);
    if (!first || (type == THRIFT_FALSE ? THRIFT_BOOL : type) != (int)element) {
        thrift_skip(in, THRIFT_LIST);
        return 0;
    }
    in->at = first;
    return (uint32_t)count;
}

int thrift_union_member(Thrift *in) {
    int member = 0;
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        member = field.type == THRIFT_STRUCT ? field.id : -1;
        thrift_skip(in, field.type);
    }
    return member;
}
