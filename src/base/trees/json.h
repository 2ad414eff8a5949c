/* Parses JSON into trees, and writes trees as JSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/buffer.h"
#include "base/trees/tree.h"

/*
 * Consumes one value and the white space around it. Returns NULL if the text is not valid JSON, or
 * is beyond the limits on depth and size.
 */
Tree *json_take(Bytes *text, Scratch *memory);

/* Parses a text that is just one value. Fails, naming `what` and `file`, if it is not. */
const Tree *json_parse(Bytes text, const char *what, const char *file, Scratch *memory);

/* Appends a tree. A NaN or an infinity is written as null. */
void json_write(const Tree *tree, ByteBuffer *out);

#endif
