/*
 * A ListView is one row's list, as a stretch of a vector that has the elements of a whole batch. It
 * lasts only as long as that batch, so no operator may keep one.
 */
#ifndef ENGINE_LIST_VIEW_H
#define ENGINE_LIST_VIEW_H

#include "base/vector.h"

typedef struct ListView {
    const Vector *elements; /* flat; may be NULL if `count` is 0 */
    uint32_t first, count;
} ListView;

_Static_assert(sizeof(ListView) == sizeof(Int128), "a vector holds a ListView in its wide form");

/* Computes "value = ANY(list)" on flat vectors. `form` is that of the values and the elements. */
Vector list_contains(ValueForm form, const Vector *lists, const Vector *values, uint32_t count,
                     Scratch *scratch);

#endif
