/* A Sink takes the bytes of one new file, in order, wherever they go. The writer knows no more. */
#ifndef BASE_SINK_H
#define BASE_SINK_H

#include "base/bytes.h"

typedef struct Sink {
    const char *name;
    /* Takes all of the bytes, or fails. */
    void (*write)(struct Sink *sink, Bytes bytes);
    int64_t size; /* of all that it has taken */
} Sink;

static inline void sink_write(Sink *sink, Bytes bytes) {
    if (bytes.size > 0)
        sink->write(sink, bytes);
    sink->size += (int64_t)bytes.size;
}

#endif
