/*
 * The lookahead hides the latency of remote files. Reading a piece takes several round trips, each
 * of which depends on the one before: the footer, then the Bloom filters and page indexes, then the
 * pages. The lookahead claims files and pieces before the scan needs them, so that many of them
 * make these trips at the same time. scan_rows.c takes all its pieces from here if any file is
 * remote. A merge of sorted files and an Append also start it early, through scan_fetch_ahead().
 *
 * Claimed pieces wait in a queue, and the scan gets them in the order in which they were claimed.
 * For each, the forecast (read_forecast.h) first works out which pages will be read. Those pages
 * are then requested, piece by piece in the queue's order, as far as the memory limit allows.
 *
 * Fetching ahead is wasted if the query stops early or the rows fail, so three things hold it back:
 *
 * - The limit on the bytes that are held starts low, and doubles as pieces are read.
 * - With a cutoff, only one piece is claimed at first, since its rows may rule out all the others.
 * - Columns that no filter or cutoff uses are requested for the first piece, and after that only
 *   while recent pieces have had rows that pass.
 *
 * There is no thread: the lookahead acts only when the scan calls it. It waits for the network only
 * when the scan has nothing else to read, either for a footer because the queue is empty, or for
 * the Bloom filters and indexes of the first piece. It never waits for pages; the scan does, when
 * it reads them. Nor does it wait for another process, but a claim cannot be given back, so in a
 * parallel scan it holds no more than this process's share of the pieces.
 *
 * A wrong guess cannot change an answer. The scan prunes and reads each piece as it would a local
 * one, and a byte that was not requested here just costs it a round trip.
 */
#ifndef ENGINE_LOOKAHEAD_H
#define ENGINE_LOOKAHEAD_H

#include "engine/scan/claims.h"
#include "engine/scan/read_forecast.h"

typedef struct Lookahead Lookahead;

/*
 * Creates a lookahead for one pass. `claims` and `query` must outlive it. `known` is a file that is
 * already open and need not be opened again, or NULL.
 */
Lookahead *lookahead_create(Claims *claims, const ScanQuery *query, HeldFile *known, Arena *parent);

/* Does nothing if `lookahead` is NULL. */
void lookahead_destroy(Lookahead *lookahead);

/* Makes a newly created lookahead go through these spans, instead of claiming pieces. */
void lookahead_visit(Lookahead *lookahead, const RowSpan *spans, const RowSpan *end);

/*
 * Claims more pieces, and requests the bytes that there is room for. It waits only for a footer,
 * and only when it holds no piece.
 */
void lookahead_fill(Lookahead *lookahead);

/*
 * Releases the previous piece and returns the next one, whose pages have been requested. Returns
 * NULL at the end. The result is valid until the next call.
 */
const Assignment *lookahead_next(Lookahead *lookahead);

/* Tells that a scan like this one has had rows, so there is no need to start with caution. */
void lookahead_expect_rows(Lookahead *lookahead);

/*
 * Until the first lookahead_next(), holds the requested pages strictly to one part of the memory.
 */
void lookahead_share_memory(Lookahead *lookahead, int shares);

/*
 * Tells that rows of the current piece have passed the filters, so it requests the other columns.
 */
void lookahead_note_rows(Lookahead *lookahead);

#endif
