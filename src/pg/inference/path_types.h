/* Infers a column's type from the values that directory names give it. */
#ifndef FDW_PATH_TYPES_H
#define FDW_PATH_TYPES_H

#include "pg/values/types.h"

#include "utils/hsearch.h"

/* What the values so far suggest. Start it zeroed. It allocates in the current memory context. */
typedef struct PathTypeGuess {
    SqlType type;      /* invalid while there have been only NULL and empty values */
    int fewest_digits; /* the fewest digits before the point in any number, or 0 at first */
    int padded_digits; /* the most such digits in a number with a leading zero */
    HTAB *spellings;   /* how each number so far was written */
} PathTypeGuess;

/* Widens the guess to cover `text`, which is NUL-terminated, or has no data pointer for NULL. */
void path_type_consider(PathTypeGuess *guess, Bytes text);

#endif
