/*
 * The shared memory of a parallel scan, which scan_operator.c uses. It holds three things:
 *
 *   - The list of files. The leader writes it before any worker starts, and it never changes. So
 *     all processes agree on which file an index means, even if the directories change meanwhile.
 *   - The work queue, from which every process claims files and pieces; see work_queue.h. The
 *     leader restarts it before a rescan, while no worker is running.
 *   - The workers' counters, for EXPLAIN ANALYZE and parquet_session_stats, and which columns they
 * have found in some file, for the leader's warning about missing columns.
 *
 * Whatever changes is atomic, so there are no locks and nobody waits. A worker publishes its
 * figures before each batch, because a LIMIT can make the leader collect them before the worker has
 * finished. The leader collects them once, just before the memory goes away.
 *
 * Each process may map the memory at another address, so it holds offsets and no pointers.
 */
#ifndef FDW_PARALLEL_SCAN_H
#define FDW_PARALLEL_SCAN_H

#include "engine/scan/scan_setup.h"
#include "engine/scan/work_queue.h"
#include "pg/table/file_list.h"
#include "pg/table/table.h"

typedef struct ParallelScan ParallelScan;

Size parallel_scan_size(const Table *table, const FileList *files);
void parallel_scan_init(ParallelScan *shared, const Table *table, const FileList *files,
                        int process_count);

/* Returns a worker's copy of the list. Its strings stay in the shared memory. */
FileList parallel_scan_files(const ParallelScan *shared, const Table *table);
WorkQueue *parallel_scan_queue(ParallelScan *shared);

/*
 * Adds a worker's counters to the shared ones and zeroes them, and notes the columns that it has
 * found. Does nothing in the leader.
 */
void parallel_scan_publish(ParallelScan *shared, const Table *table, int64_t *counters);

/* Adds what the workers have published to the leader's own figures. Does nothing in a worker. */
void parallel_scan_collect(ParallelScan *shared, Table *table, int64_t *counters);

#endif
