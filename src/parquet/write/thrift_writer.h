/*
 * Writes the Thrift compact protocol. A struct's fields must be put in the order of their ids, and
 * each struct is ended by thrift_put_end().
 */
#ifndef PARQUET_THRIFT_WRITER_H
#define PARQUET_THRIFT_WRITER_H

#include "base/buffer.h"
#include "parquet/format/thrift.h"

/* One struct that is being written. */
typedef struct ThriftStruct {
    ByteBuffer *to;
    int last_id;
} ThriftStruct;

static inline ThriftStruct thrift_struct_in(ByteBuffer *to) {
    return (ThriftStruct){to};
}

void thrift_put_bool(ThriftStruct *out, int id, bool value);
void thrift_put_i8(ThriftStruct *out, int id, int8_t value);
void thrift_put_i32(ThriftStruct *out, int id, int32_t value);
void thrift_put_i64(ThriftStruct *out, int id, int64_t value);
void thrift_put_binary(ThriftStruct *out, int id, Bytes value);
ThriftStruct thrift_put_struct(ThriftStruct *out, int id);
void thrift_put_end(ThriftStruct *out);

/* Puts a union whose member is a struct without fields. */
void thrift_put_choice(ThriftStruct *out, int id, int member);

/* Starts a list. Its elements follow by the functions below, or by thrift_struct_in(). */
void thrift_put_list(ThriftStruct *out, int id, ThriftType element, size_t count);
void thrift_add_bool(ByteBuffer *to, bool value);
void thrift_add_integer(ByteBuffer *to, int64_t value);
void thrift_add_binary(ByteBuffer *to, Bytes value);

void append_varint(ByteBuffer *to, uint64_t value);

#endif
