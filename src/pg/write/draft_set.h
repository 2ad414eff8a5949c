/*
 * A DraftSet has the new files of one statement, and ties them to the transaction. If that or the
 * statement's subtransaction aborts, its drafts are discarded. So are the files that it has
 * published, unless they replaced others. A set ends in one of three ways:
 *
 *   - An export publishes its set and lets go of it, so the files stay whatever follows.
 *   - An archive publishes its set, and leaves it to the transaction.
 *   - An INSERT has its set wait. Later commands read its drafts, and the commit publishes them.
 */
#ifndef FDW_DRAFT_SET_H
#define FDW_DRAFT_SET_H

#include "pg/write/draft.h"

#include "nodes/pg_list.h"

#include "storage/listing/listing.h"

typedef struct DraftTarget {
    const char *path; /* of one file, or of a directory with a slash at its end */
    Oid server;       /* may be invalid for a local path */
    enum {
        NAMED_BY_NUMBER, /* part-00000.parquet and so on, in each directory */
        NAMED_UNIQUELY
    } naming;
    bool replaces;
    bool waits_for_commit;
} DraftTarget;

typedef struct DraftSet DraftSet;

/* The caller has checked the privileges. */
DraftSet *draft_set_create(DraftTarget target);

/* `below` is empty, or names subdirectories and ends in a slash. `number` counts their files. */
Draft *draft_set_add(DraftSet *set, const char *below, int number);

/* Says how many files a directory has been given in all. */
void draft_set_end_directory(DraftSet *set, const char *below, int file_count);

/* Returns a list of Draft. */
List *draft_set_drafts(const DraftSet *set);

/*
 * Publishes the drafts, which must be finished. If the set replaces files, those of higher numbers
 * that an earlier export left in the same directories are removed.
 */
void draft_set_publish(DraftSet *set);

/* Frees a set that has been published. */
void draft_set_release(DraftSet *set);

/* Shows the finished drafts of a set that waits for the commit to commands after this one. */
void draft_set_show_after(DraftSet *set, CommandId command);

/* Adds the waiting drafts of a directory that the active snapshot sees. */
void list_waiting_drafts(const char *directory, Listing *listing);

/* Returns the path with a slash at its end. */
const char *as_directory(const char *path);

#endif
