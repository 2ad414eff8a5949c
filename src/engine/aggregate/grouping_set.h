/*
 * One grouping set of an aggregation, in one process. A plain GROUP BY is a single set, and ROLLUP
 * and CUBE have many. The groups of every set have the same layout, with NULL for the keys that the
 * set leaves out.
 *
 * A set whose keys are all among those of another does not look at the input's rows. It is rolled
 * up: whenever the other set's groups are about to leave its table, their states are merged into
 * this one's. DISTINCT aggregates cannot be rolled up, so each set collects their values itself.
 */
#ifndef ENGINE_GROUPING_SET_H
#define ENGINE_GROUPING_SET_H

#include "engine/aggregate/grouping.h"

typedef struct SetOfGroups {
    uint32_t absent_keys; /* a bit for each key that it leaves out */
    Grouping groups;
    Grouping *distincts; /* one for each accumulator, but used only for DISTINCT ones */

    bool is_rolled_up;
    struct SetOfGroups *first_coarser; /* of the sets that are rolled up from this one */
    struct SetOfGroups *next_sibling;
} SetOfGroups;

/* Has each set rolled up from the coarsest one that can serve. `absent_keys` must be set. */
void grouping_sets_link(SetOfGroups *sets, int count);

/* Copies the keys to `own`, with NULL in place of those that the set leaves out. */
void grouping_set_keys(const SetOfGroups *set, const Vector *keys, Vector *own);

/* Works like grouping_find() on the set's groups, while the input is being read. */
Targets grouping_set_find(SetOfGroups *set, const Vector *keys, uint32_t count, uint32_t *groups,
                          Scratch *scratch);

/* Ends the input of a set that is not rolled up, and so of all that are rolled up from it. */
void grouping_set_end_input(SetOfGroups *set);

#endif
