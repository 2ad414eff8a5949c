/*
 * Finds the files that a table names, through its filename, files_func or catalog_table option, and
 * takes samples of them. The list is made anew for each execution.
 */
#ifndef FDW_FILE_LIST_H
#define FDW_FILE_LIST_H

#include "lake/snapshot/table_format.h"
#include "pg/catalog/options.h"

typedef struct FileList {
    ListedPath *files;
    int count;
    int directories_pruned;
    double unread_share;     /* see Listing */
    bool may_grow;           /* it comes from a directory or a glob, so files may be added later */
    TableSnapshot *snapshot; /* of a Delta Lake or Iceberg table, or NULL */
    int files_pruned;        /* by that snapshot's metadata */
} FileList;

static inline bool file_list_is_pruned(const FileList *list) {
    return list->directories_pruned > 0 || list->files_pruned > 0;
}

/* Calls the table's files_func, having checked that its paths may be trusted. */
PathList call_files_func(Oid relation, const TableOptions *options);

/* Calls a function (jsonb) RETURNS text[] as the current user. */
PathList call_path_function(Oid function, NullableDatum argument);

/* Fills a listing from `literal_paths`, or when that is NULL from the filename option. */
FileList file_list_from(Listing *listing, const TableOptions *options,
                        const PathList *literal_paths);

/* Returns the request that a listing of the table would make of its format. */
TableRequest file_list_request(Oid relation, Store *store, const TableOptions *options,
                               Scratch *memory);

/* Lists every file of a table, in the current memory context. */
FileList file_list_of_table(Oid relation, Store *store, const TableOptions *options);

/* Tells from the options alone whether the table names a remote path. */
bool file_list_may_be_remote(const TableOptions *options);

/* Takes one step of listing_announce() for the filename option. */
void file_list_announce(Store *store, const TableOptions *options, ListingStep step);

bool file_list_has_remote(const FileList *list);

/* Some files of a list, spread evenly, with the first and the last among them. */
typedef struct FileSample {
    AnnounceWindow window;
    const FileList *list;
    Store *store;
    int size;
} FileSample;

/* Returns a sample of `most` files, or of all if there are fewer. */
FileSample file_sample_of(const FileList *list, Store *store, int most);

/*
 * Returns the index in the list of the sample's i-th file. It also announces the files that follow,
 * so call it with ascending `i`.
 */
int file_sample_visit(FileSample *sample, int i);

#endif
