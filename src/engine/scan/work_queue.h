/*
 * The work queue hands out a scan's files and pieces, to one process, or to several through shared
 * memory. Scans use it through claims.h.
 *
 * Each process first takes files that nobody has started, so that processes mostly open different
 * files. When none is left, it goes once through the list, and helps with each file that still has
 * pieces to hand out.
 *
 * The queue holds only counters, and does not know what the pieces are. Each process that opens a
 * file lists its pieces for itself (file_pieces.h), and claims one by taking the next number from
 * the file's counter. Every claim is an atomic increment, so each piece goes to exactly one
 * process, there are no locks, and nobody waits. No work is set aside for any process, so a worker
 * that starts late or never does no harm.
 *
 * The numbers mean the same to all processes only if they see the same version of the file. So the
 * first process to open a file pins its version here, for this pass and all later ones. A process
 * that then finds another version must either leave the file to those that have the pinned one
 * open, or fail.
 */
#ifndef ENGINE_WORK_QUEUE_H
#define ENGINE_WORK_QUEUE_H

#include <stdatomic.h>

#include "base/source.h"

typedef struct FileProgress {
    _Atomic uint64_t version; /* the pinned version; 0 until the file is first opened */
    _Atomic uint32_t next_piece;
    _Atomic uint32_t is_handed_out; /* no piece is left, so helpers need not open the file */
    _Atomic bool was_reported;      /* as invalid, which only one process should do */
    bool was_opened_before;         /* pinned in an earlier pass, so perhaps nobody has it open */
} FileProgress;

typedef struct WorkQueue {
    uint32_t file_count;
    uint32_t process_count;     /* 0 for a queue in private memory */
    _Atomic uint32_t next_file; /* the first file that nobody has started */
    FileProgress files[];
} WorkQueue;

size_t work_queue_size(int file_count);
void work_queue_init(WorkQueue *queue, int file_count, int process_count);

static inline bool work_queue_is_shared(const WorkQueue *queue) {
    return queue->process_count > 0;
}

static inline bool work_queue_has_unstarted_file(const WorkQueue *queue) {
    return queue->next_file < queue->file_count;
}

/* Resets the queue for another pass, while nobody is using it. The versions stay pinned. */
void work_queue_restart(WorkQueue *queue);

/*
 * Returns a file that may have pieces left, or -1 if there is none. Sets `*is_first` if no other
 * process has started it. `*helped` is the calling process's own place in its search for files to
 * help with, and starts at 0.
 */
int work_queue_claim_file(WorkQueue *queue, uint32_t *helped, bool *is_first);

/*
 * Claims one of the file's `piece_count` pieces, and returns its number, or -1 if none is left. A
 * `piece_count` of 0 marks a skipped file as done.
 */
int64_t work_queue_claim_piece(WorkQueue *queue, int file, size_t piece_count);

/* Pins the file's version. Fails if another version is pinned already. */
void work_queue_pin_version(WorkQueue *queue, int file, const Source *source);

/*
 * Returns true if another process has opened a different version of the file in this pass. That
 * process reads all the pieces that are left, so the caller can leave the file alone. In a shared
 * queue, this pins the caller's version if none is pinned yet.
 */
bool work_queue_is_left_to_other(WorkQueue *queue, int file, const Source *source);

#endif
