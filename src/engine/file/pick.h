/*
 * A Pick takes one thing from each row of a leaf within a nested column, without building the
 * nested value: an element of a list, the value of a map's key, a list's length, or whether
 * something is there at all. At most one list or map may lie above that thing.
 */
#ifndef ENGINE_PICK_H
#define ENGINE_PICK_H

#include "engine/kernels/list_view.h"
#include "parquet/columns/record_reader.h"

typedef struct Pick {
    /* Which of a row's entries is looked at. Of equal keys the last counts, as in jsonb. */
    enum { PICK_FIRST, PICK_BY_INDEX, PICK_BY_KEY } entry;
    enum { PICK_VALUE, PICK_PRESENCE, PICK_LENGTH, PICK_ELEMENTS } gives;
    int64_t index; /* from 0; a negative one counts from the end */
    Scalar key;    /* as the leaf of the keys stores it */

    /* These are definition levels. Below the first, the result is NULL. */
    uint8_t present_level;
    uint8_t filled_level; /* the list or map has an element */
    /*
     * If this is lower than `present_level`, the lengths of the rows between the two are deferred.
     */
    uint8_t doubtful_level;
} Pick;

/* The leaves that a pick reads, for `count` rows. */
typedef struct PickInput {
    const SchemaNode *leaf, *key_leaf;
    const LeafRecords *records, *keys; /* `keys` is set for PICK_BY_KEY alone */
    uint32_t count;
    Place place;
} PickInput;

/* Returns a flat vector of integers, or for PICK_VALUE one in the form that leaf_form() names. */
Vector pick_apply(const Pick *pick, const PickInput *input, Scratch *scratch);

/*
 * For PICK_ELEMENTS: returns a value or a NULL for each entry, in the form that leaf_form() names.
 */
Vector pick_all_entries(const PickInput *input, Scratch *scratch);

/* Returns each row's ListView of `elements`, which has a position for each entry. */
Vector pick_lists(const Pick *pick, const PickInput *input, Vector elements, Scratch *scratch);

static inline bool pick_key_equals(ValueForm form, const LeafRecords *keys, uint32_t index,
                                   Scalar key) {
    Scalar stored = values_get(keys->values.data, form, index);
    return form == FORM_BYTES ? bytes_equal_with_slack(stored.bytes, key.bytes)
                              : stored.integer == key.integer;
}

#endif
