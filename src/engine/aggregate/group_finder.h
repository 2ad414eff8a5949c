/*
 * Finds the groups of a batch's rows in a GroupTable, and hashes as few of the rows as it can:
 *
 * - Neighbouring rows with equal keys, as sorted data has them, are looked up once.
 * - Dictionary codes, and integers that lie close together, are small numbers that stand for the
 *   keys. The group of each such number is remembered, so only its first row is looked up.
 */
#ifndef ENGINE_GROUP_FINDER_H
#define ENGINE_GROUP_FINDER_H

#include "engine/aggregate/accumulator.h"

/* Says what the numbers stand for whose groups are remembered. */
typedef struct KeyNumbering {
    uint64_t count;
    uint64_t dictionaries[MOST_GROUP_KEYS];
    uint64_t implied_keys; /* a bit for each key that has the same codes as the one before it */
    int64_t lowest;        /* without dictionaries, the integer that has the number 0 */
} KeyNumbering;

typedef struct GroupFinder {
    GroupTable *table;
    size_t most_numbers;
    bool only_appends; /* a row that would have to be hashed gets a group of its own instead */
    KeyNumbering numbering;
    uint64_t rows_numbered; /* since the numbering last changed */
    ByteBuffer known;       /* for each number, its group's index plus 1, or 0; may be empty */
    uint64_t generation;    /* of the table, for which `known` holds */
    int64_t lowest_seen, highest_seen; /* of the only key, if that is an integer */
} GroupFinder;

/* It takes at most a small share of `memory_limit`. */
GroupFinder group_finder_for(GroupTable *table, size_t memory_limit, Arena *arena);

/* Finds or adds the group of each of `count` rows. `groups` is the room for the result. */
Targets group_finder_find(GroupFinder *finder, const Vector *keys, uint32_t count, uint32_t *groups,
                          Scratch *scratch);

#endif
