/*
 * An aggregation computes GROUP BY and its aggregates over the batches of a BatchSource, in one
 * process or in several. The aggregate operator in pg/aggregate calls aggregation_run() once, and
 * then reads the groups through a GroupBatch. Every group is finished in exactly one process.
 *
 * The work has these stages, each of which ends in a barrier:
 *
 * 1. Scan. Each process aggregates the batches that it reads into tables of its own, one for each
 *    grouping set (grouping_set.h). A DISTINCT aggregate is not computed yet. Its values are
 *    collected in a grouping of its own (distinct_values.h).
 * 2. Publish the values of DISTINCT aggregates, if there are any; see grouping.h.
 * 3. Deduplicate, also only then. Processes claim and merge the partitions of those extra
 *    groupings, which removes the duplicates, and add each remaining value to its group in their
 *    own table.
 * 4. Publish the groups.
 *
 * After that nobody waits. In aggregation_next_part(), each process gives the groups that only it
 * has. Then it claims a partition, merges what all processes have published for it, and gives its
 * groups before it claims another.
 *
 * exchange.h explains why the barriers cannot deadlock, and what becomes of a worker that starts
 * late or never.
 */
#ifndef ENGINE_AGGREGATION_H
#define ENGINE_AGGREGATION_H

#include "engine/aggregate/grouping_set.h"
#include "engine/aggregate/intake.h"
#include "engine/aggregate/ranked_values.h"
#include "engine/batch/batch_source.h"

typedef struct AggregationSetup {
    BatchExpr **keys; /* each is an EXPR_SETTLED node */
    int key_count;
    const uint32_t *absent_keys; /* for each grouping set, a bit for each key that it leaves out */
    int set_count;
    Accumulator *accumulators;
    int accumulator_count;
    SpecialKey special_key;
    size_t memory_limit;
    Exchange *exchange; /* its board has aggregation_boards_size() bytes */
} AggregationSetup;

typedef struct Aggregation {
    AggregationSetup setup;
    Scratch scratch;
    SetOfGroups *sets;
    SliceStore slices;
    int giving; /* the index of the set whose groups are being given */
} Aggregation;

/*
 * Returns the size of the GroupingBoards. Each set has one for its groups, and one for each
 * DISTINCT aggregate.
 */
size_t aggregation_boards_size(int set_count, int distinct_count, int processes);

Aggregation *aggregation_create(const AggregationSetup *setup, Arena *arena);

/*
 * Reads this process's share of the source, and takes part in every stage before the output. The
 * source must have no open filters. Once this returns, nobody waits for this process.
 */
void aggregation_run(Aggregation *aggregation, BatchSource *source);

/* Returns a table with the next finished groups, which are all of one set; or NULL at the end. */
const GroupTable *aggregation_next_part(Aggregation *aggregation);

/* Returns how many groups this process has handed to others through shared memory. */
int64_t aggregation_groups_published(const Aggregation *aggregation);

#endif
