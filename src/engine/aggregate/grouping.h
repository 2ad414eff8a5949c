/*
 * A grouping is a table of groups that stays within a memory limit, and whose groups are shared out
 * among the processes at the end. Each process of an aggregation has its own Grouping, and they
 * share a GroupingBoard. It is used in three phases:
 *
 * 1. Input. grouping_find() finds or adds the groups of each batch. When the table is full, all its
 *    groups are spilled by hash partition (see spill.h), and it starts again empty. So one group
 *    may be spilled many times, and by many processes, each time with the states of some of its
 *    rows. While nearly every row makes a new group, the rows are not even looked up.
 * 2. Publishing. After grouping_summarise(), each process can tell which of its groups another may
 *    have too (see key_summary.h). grouping_publish() spills those, so that others can read them.
 *    If the table has never been full, they go to shared memory and need no file.
 * 3. Output. grouping_next_part() first gives the groups that are left in the table. Then it claims
 *    a partition, reads every process's chain for it into the table, and combines the states of
 *    equal keys. Equal keys have equal hashes, so that finishes the partition's groups.
 *
 * A partition that does not fit in memory is spilled again, split by further bits of the hash. The
 * process that claimed it merges those smaller parts itself, before it claims another. At the
 * deepest level there are no bits left to split by, and the table may then exceed the limit.
 *
 * Nothing here locks or waits. A process writes only its own chains on the board, and partitions
 * are claimed with an atomic counter. The caller must see to it that every process has summarised
 * before any publishes, and has published before any starts to merge.
 */
#ifndef ENGINE_GROUPING_H
#define ENGINE_GROUPING_H

#include <stdatomic.h>

#include "engine/aggregate/group_finder.h"
#include "engine/aggregate/key_summary.h"
#include "engine/aggregate/spill.h"

/*
 * The part of a grouping that the processes share. It starts as zeros, and holds no pointers, since
 * each process may map it at a different address.
 */
typedef struct GroupingBoard {
    _Atomic uint32_t next_partition;
    BlockChains chains[]; /* for each process; they are followed by a KeySummary for each */
} GroupingBoard;

static inline size_t grouping_board_size(int processes) {
    return sizeof(GroupingBoard) + (size_t)processes * (sizeof(BlockChains) + sizeof(KeySummary));
}

typedef struct Grouping {
    GroupLayout layout;
    GroupTable table;
    Accumulator *accumulators;
    int accumulator_count;
    size_t memory_limit;
    Exchange *exchange;
    GroupingBoard *board;

    GroupFinder finder;
    bool has_spilled;
    uint64_t rows_in_table; /* that grouping_find() has had since the last spill */
    int fills_without_look_ups;
    int64_t parts_given;
    int64_t groups_published; /* by grouping_publish() */
    ByteBuffer pending;       /* of PendingPart: the parts of partitions that were too large */
    ByteBuffer block;         /* the spilled block that is being merged */
} Grouping;

/* Before calling this, zero the struct and set the members from `accumulators` to `board`. */
void grouping_init(Grouping *grouping, const ValueForm *keys, int key_count, Arena *arena);

/*
 * Finds or adds the group of each of `count` rows, using `groups` as the room for the result. The
 * keys may be flat or dictionary vectors. The result is valid until the next call, which may spill
 * the table.
 */
Targets grouping_find(Grouping *grouping, const Vector *keys, uint32_t count, uint32_t *groups,
                      Scratch *scratch);

/* Merges the states in `rows` into the groups of their `keys`, which lie `stride` bytes apart. */
void grouping_merge(Grouping *grouping, const uint8_t *keys, size_t stride, const uint8_t *rows,
                    uint32_t count);

/* These two are what grouping_find() does first: it spills the table if that is full. */
bool grouping_is_full(const Grouping *grouping);
void grouping_spill(Grouping *grouping);

/* Ends the input. */
void grouping_summarise(Grouping *grouping);

/* Makes the groups that are not finished yet available to all. */
void grouping_publish(Grouping *grouping);

/*
 * Fills `table` with the next finished groups, which no other process gets. Returns false when none
 * are left. Every process must have published first.
 */
bool grouping_next_part(Grouping *grouping);

#endif
