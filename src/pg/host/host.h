/*
 * Implements base/host.h for the server: arenas are memory contexts, failures are ereport(ERROR),
 * and files are virtual descriptors. This header adds helpers for encodings and error messages.
 */
#ifndef FDW_HOST_H
#define FDW_HOST_H

#include "pg/host/compat.h"

#include "base/scratch.h"

/* An arena is a memory context. */
static inline Arena *arena_of(MemoryContext context) {
    return (Arena *)context;
}
static inline MemoryContext context_of(Arena *arena) {
    return (MemoryContext)arena;
}

/*
 * Allocates and frees one large block. glibc keeps freed memory, rather than returning it to the
 * kernel, up to twice the largest block that it has seen freed. So this saves each small query from
 * faulting its page buffers in again, which would take a third of its time.
 */
void host_prepare_allocator(void);

/*
 * Converts UTF-8 from a file to the database's encoding. Whatever is invalid or has no equivalent
 * is replaced, and raises no error.
 */
char *printable_text(Bytes text);

/* Converts text from the database's encoding to UTF-8. */
Bytes text_as_utf8(const char *text);

/* Describes a place for a message, as in: file "a.parquet", row group 3, column "b" */
char *describe_place(Place place);

/* Tells whether host_fail() raised the error for this failure, which must be one with a hint. */
bool error_is_failure(const ErrorData *error, Failure failure);

/* Tells whether the error is of a class that says that a value does not fit its type. */
bool error_is_misfit(const ErrorData *error);

/* Adds the place to the message of an error that is about a value, and leaves any other alone. */
void error_add_place(ErrorData *error, Place place);

/*
 * Call this inside PG_CATCH, with the memory context that was current before PG_TRY. It throws the
 * error again, after error_add_place().
 */
_Noreturn void rethrow_at(Place place, MemoryContext context);

#endif
