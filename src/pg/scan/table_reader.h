/*
 * A TableReader connects a table to the engine's scan. It opens files and binds their columns when
 * the engine asks, and as a BatchInput it makes the Datums that kernels cannot. The scan operator
 * has one, a merge has one for each file, and planning uses one to look at footers.
 *
 * Each pass takes these steps:
 *
 *   1. reader_begin_pass() translates the quals. The caller may then add to the pass, for example a
 *      cutoff, or use it to prune a listing. A pass need not go any further.
 *   2. reader_start() gives the pass and a list of files to the engine's scan.
 *   3. The caller reads batches from `input.source`, or from the scan that was returned.
 *
 * What a scan needs has four lifetimes, each with one owner:
 *
 *   - The Table lasts as long as the plan node, which owns it.
 *   - The TableReader owns the engine's scan with its buffers and its open file. They serve one
 *     pass after another, which makes repeated look-ups cheap, until reader_release().
 *   - The ScanPass holds one pass's filters. The reader ends it when it begins the next.
 *   - What belongs to one file, such as its column bindings, lives in that file's arena. The
 *     engine's scan owns that, and releases it when it is done with the file.
 */
#ifndef FDW_TABLE_READER_H
#define FDW_TABLE_READER_H

#include "pg/scan/reader_state.h"

/* Without `counters`, the reader may only look at metadata. */
TableReader *reader_create(Table *table, int64_t *counters);

/* Ends the current pass, if there is one, and sets up another. */
ScanPass *reader_begin_pass(TableReader *reader, Quals quals, KnownParameters known);

/* Starts the pass that has been set up. Without a `queue`, it gets a private one. */
FileScan *reader_start(TableReader *reader, FileList files, WorkQueue *queue);

/* Closes the file and frees the buffers. Another pass may still follow. */
void reader_release(TableReader *reader);

#endif
