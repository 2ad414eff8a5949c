/*
 * A Vector holds one column of a batch of rows. The Parquet readers produce vectors, and the
 * engine's kernels compute on them. A vector records neither its type nor its number of rows, so
 * callers pass those along with it.
 */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/scratch.h"

#define BATCH_ROWS 2048

/* Every type is held in one of four forms, which keeps the number of kernels small. */
typedef enum ValueForm { FORM_INT, FORM_FLOAT, FORM_WIDE, FORM_BYTES } ValueForm;

typedef union Scalar {
    int64_t integer;
    double real;
    Int128 wide;
    Bytes bytes; /* in a vector, always followed by slack */
} Scalar;

enum {
    FLAG_NULL = 1,
    /*
     * No kernel can give the value, so the host must compute it or raise the error. If both flags
     * are set, this one counts.
     */
    FLAG_DEFERRED = 2
};

/*
 * A flat vector has one position for each row. A dictionary vector has one for each entry, and
 * `codes` maps rows to entries; NULL is an entry like any other, and a constant is a dictionary of
 * one. A flagged position holds some value that is safe to compute with.
 */
typedef struct Vector {
    void *values;
    uint8_t *flags;  /* for each position; NULL when no row is flagged */
    uint8_t *scales; /* decimals: digits shown after the point, when not the type's scale */
    uint32_t *codes; /* NULL when flat */
    uint32_t entries;
    uint64_t dictionary; /* identifies the entries, so that results for them can be cached */
} Vector;

/*
 * A set of ascending row numbers. Each is `first` plus an offset. If `offsets` is NULL, they are
 * `count` consecutive rows from `first` on.
 */
typedef struct RowSet {
    int64_t first;
    const uint16_t *offsets;
    uint32_t count;
} RowSet;

static inline int64_t row_set_at(const RowSet *rows, uint32_t index) {
    return rows->first + (rows->offsets ? rows->offsets[index] : index);
}

static inline size_t form_width(ValueForm form) {
    return form >= FORM_WIDE ? 16 : 8;
}

static inline uint32_t vector_position(const Vector *vector, uint32_t row) {
    return vector->codes ? vector->codes[row] : row;
}

static inline uint8_t vector_flag(const Vector *vector, uint32_t position) {
    return vector->flags ? vector->flags[position] : 0;
}

static inline Scalar values_get(const void *values, ValueForm form, size_t position) {
    Scalar value = {.wide = 0};
    if (form >= FORM_WIDE)
        memcpy(&value, (const uint8_t *)values + position * 16, 16);
    else
        memcpy(&value, (const uint8_t *)values + position * 8, 8);
    return value;
}

static inline void values_set(void *values, ValueForm form, size_t position, Scalar value) {
    if (form >= FORM_WIDE)
        memcpy((uint8_t *)values + position * 16, &value, 16);
    else
        memcpy((uint8_t *)values + position * 8, &value, 8);
}

/* Returns a safe value for a flagged position: zero, or an empty string with slack. */
Scalar scalar_placeholder(ValueForm form);

/* Orders as PostgreSQL does: NaN is the greatest float, and equal to itself. */
int scalar_compare(ValueForm form, Scalar a, Scalar b);

/* Gives one bit pattern to floats that PostgreSQL treats as equal: both zeros, and all NaNs. */
static inline double canonical_float(double value) {
    return value == value ? value + 0.0 : __builtin_nan("");
}

/* Returns an id for Vector.dictionary that is never zero, and is unique within this process. */
uint64_t vector_new_dictionary_id(void);

/* Returns a flat vector with undefined values and no flags. */
Vector vector_allocate(ValueForm form, uint32_t count, Scratch *scratch);

/* Returns a flat vector that repeats one value. */
Vector vector_repeat(ValueForm form, Scalar value, uint8_t flag, uint32_t count, Scratch *scratch);

/* Returns the same rows as a flat vector. One that is flat already is not copied. */
Vector vector_flatten(const Vector *vector, ValueForm form, uint32_t count, Scratch *scratch);

/*
 * Returns the rows at the ascending `kept` indexes; a dictionary vector stays one. If `scratch` is
 * NULL, this overwrites the vector's own arrays.
 */
Vector vector_select(const Vector *vector, ValueForm form, const uint16_t *kept, uint32_t count,
                     Scratch *scratch);

/* Gives a flat vector flags of its own, a copy of those that it had, and returns them. */
uint8_t *vector_own_flags(Vector *vector, uint32_t count, Scratch *scratch);

/* Returns the bitwise OR of two arrays of flags. If either is NULL, returns the other itself. */
uint8_t *flags_unite(uint8_t *a, uint8_t *b, uint32_t count, Scratch *scratch);

/* Returns the bitwise OR of all the flags in an array, which may be NULL. */
uint8_t flags_summary(const uint8_t *flags, uint32_t count);

/* Returns the flags without FLAG_NULL, or NULL if none is left. */
uint8_t *flags_only_deferred(const uint8_t *flags, uint32_t count, Scratch *scratch);

/*
 * Lists the indexes at which `mask`, an array of zeros and ones, is 1, and returns their number.
 * `indexes` needs 8 spare entries.
 */
uint32_t mask_to_indexes(const uint8_t *mask, uint32_t count, uint16_t *indexes);

/* These set to[i] = from[indexes[i]], for elements of 1, 4, 8 or 16 bytes. */
void gather_by_u16(void *to, const void *from, size_t width, const uint16_t *indexes,
                   uint32_t count);
void gather_by_u32(void *to, const void *from, size_t width, const uint32_t *indexes,
                   uint32_t count);

#endif
