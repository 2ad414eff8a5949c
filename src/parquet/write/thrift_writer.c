#include "parquet/write/thrift_writer.h"

/* The upper half of a header's byte holds a number only if that is below this. */
#define NIBBLE_LIMIT 15

static void append_byte(ByteBuffer *to, unsigned byte) {
    *BUFFER_PUSH(to, uint8_t) = (uint8_t)byte;
}

void append_varint(ByteBuffer *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        append_byte(to, (unsigned)value | 0x80);
    append_byte(to, (unsigned)value);
}

void thrift_add_bool(ByteBuffer *to, bool value) {
    append_byte(to, value ? THRIFT_BOOL : THRIFT_FALSE);
}

void thrift_add_integer(ByteBuffer *to, int64_t value) {
    append_varint(to, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void thrift_add_binary(ByteBuffer *to, Bytes value) {
    append_varint(to, value.size);
    buffer_append(to, value.data, value.size);
}

static void put_header(ThriftStruct *out, int id, ThriftType type) {
    int step = id - out->last_id;
    append_byte(out->to, (step < NIBBLE_LIMIT ? (unsigned)step << 4 : 0) | type);
    if (step >= NIBBLE_LIMIT)
        thrift_add_integer(out->to, id);
    out->last_id = id;
}

void thrift_put_bool(ThriftStruct *out, int id, bool value) {
    put_header(out, id, value ? THRIFT_BOOL : THRIFT_FALSE);
}

void thrift_put_i8(ThriftStruct *out, int id, int8_t value) {
    put_header(out, id, THRIFT_I8);
    append_byte(out->to, (uint8_t)value);
}

void thrift_put_i32(ThriftStruct *out, int id, int32_t value) {
    put_header(out, id, THRIFT_I32);
    thrift_add_integer(out->to, value);
}

void thrift_put_i64(ThriftStruct *out, int id, int64_t value) {
    put_header(out, id, THRIFT_I64);
    thrift_add_integer(out->to, value);
}

void thrift_put_binary(ThriftStruct *out, int id, Bytes value) {
    put_header(out, id, THRIFT_BINARY);
    thrift_add_binary(out->to, value);
}

ThriftStruct thrift_put_struct(ThriftStruct *out, int id) {
    put_header(out, id, THRIFT_STRUCT);
    return thrift_struct_in(out->to);
}

void thrift_put_end(ThriftStruct *out) {
    append_byte(out->to, THRIFT_STOP);
}

void thrift_put_choice(ThriftStruct *out, int id, int member) {
    ThriftStruct choice = thrift_put_struct(out, id), empty = thrift_put_struct(&choice, member);
    thrift_put_end(&empty);
    thrift_put_end(&choice);
}

void thrift_put_list(ThriftStruct *out, int id, ThriftType element, size_t count) {
    put_header(out, id, THRIFT_LIST);
    append_byte(out->to, (unsigned)LESSER(count, NIBBLE_LIMIT) << 4 | element);
    if (count >= NIBBLE_LIMIT)
        append_varint(out->to, count);
}
