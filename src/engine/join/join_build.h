/*
 * The stages of a join in which its processes work together; see hash_join.h for the whole. Each
 * stage ends at the exchange's barrier.
 *
 * 1. Collect. Each process reads what it can claim of the build input into a buffer of its own, and
 *    adds the buffer's size to a sum on the board. If the sum passes the memory limit, the join
 *    spills: from then on every process writes its rows to its file, by partition.
 * 2. Allocate. The number of rows and the range of each key are now known. One process allocates
 *    the key filters and, unless the join spills, the table.
 * 3. Fill. Each process adds its own rows to the key filters. It copies them to its share of the
 *    table and inserts them, or else it spills what is left of them.
 * 4. Split, only if the join spills. Each process reads what it can claim of the probe input, and
 *    writes the rows that pass the key filters to its file, by the same partitions.
 */
#ifndef ENGINE_JOIN_BUILD_H
#define ENGINE_JOIN_BUILD_H

#include "engine/join/join_input.h"
#include "engine/join/join_table.h"

typedef struct JoinBoard JoinBoard;

typedef struct JoinBuild {
    const JoinSetup *setup;
    Arena *arena;
    JoinBoard *board;
    RowBuffer buffer;
    uint64_t first_row, heap_offset; /* of this process's share of the table */

    /* These are known once join_build_run() has returned. */
    bool spills;
    JoinTable table; /* unless it spills */
    KeyFilter filters[MOST_JOIN_KEYS];
    size_t bytes; /* of the table and the filters */
} JoinBuild;

size_t join_board_size(int processes);

/* Takes part in the stages that are not over. Returns false if the whole pass is. */
bool join_build_run(JoinBuild *build, const JoinSetup *setup, Arena *arena);

bool join_build_has_rows(const JoinBuild *build);

/* Returns whether the probe side can add nothing, because no row or every row has a match. */
bool join_build_rules_out_all(const JoinBuild *build);

/*
 * Claims a partition of a join that spills, and sets a reader for each side. Returns false when
 * none is left.
 */
bool join_build_claim_partition(JoinBuild *build, BlockReader *sides);

#endif
