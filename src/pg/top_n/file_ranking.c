#include "pg/top_n/file_ranking.h"

#include "pg/host/host.h"
#include "pg/scan/path_filter.h"

typedef struct RankedFile {
    FileRank best; /* valid for any pass */
    int64_t rank;  /* `best` under this pass's treatment of NULL */
    int index;
} RankedFile;

static int order_by_rank(const void *a, const void *b) {
    const RankedFile *x = a, *y = b;
    return x->rank != y->rank ? THREE_WAY(x->rank, y->rank) : x->index - y->index;
}

/* Sets `*best`, and returns true, if the file need not be opened to rank it. */
static bool rank_unopened(const TableReader *reader, const ListedPath *file, FileRank *best) {
    const Cutoff *cutoff = reader->pass->query.cutoffs;
    *best = UNKNOWN_FILE_RANK;
    if (!path_may_match(reader->pass, file))
        return true;
    *best = (FileRank){INT64_MAX};
    if (!file->data)
        return false;
    ValueRange range = path_range_of(reader->pass, file, cutoff->key);
    bool has_bound =
        !range.may_be_ordinary || (cutoff->is_descending ? range.has_max : range.has_min);
    if (has_bound)
        cutoff_rank_row_group(cutoff, range, best);
    return has_bound;
}

static FileRank best_rank_in_file(TableReader *reader, int file) {
    Pruner *pruner = &reader->scan->pruner;
    FileRank best;
    if (rank_unopened(reader, &reader->files.files[file], &best))
        return best;
    scan_open_file(reader->scan, file);
    for (int row_group = 0; row_group < reader->scan->batch.footer->row_group_count; row_group++) {
        pruner_consider_row_group(pruner, row_group);
        cutoff_rank_row_group(pruner->cutoffs, pruner_range(pruner, pruner->cutoffs->key), &best);
    }
    return best;
}

/* Requests the footers of the next remote files while the current one is being ranked. */
typedef struct RankingWindow {
    AnnounceWindow window;
    TableReader *reader;
} RankingWindow;

static Announcement announce_matching_file(AnnounceWindow *window, size_t index) {
    TableReader *reader = ((RankingWindow *)window)->reader;
    const ListedPath *file = &reader->files.files[index];
    if (url_scheme(file->path) == SCHEME_LOCAL || rank_unopened(reader, file, &(FileRank){0}))
        return PASSED_OVER;
    store_announce_file(reader->table->store, file);
    return ANNOUNCED;
}

FileRank *rank_files(TableReader *reader, FileList *files) {
    Arena *arena = arena_of(reader->table->context);
    RankedFile *ranked = ARENA_NEW(arena, RankedFile, files->count);
    reader_start(reader, *files, NULL);
    RankingWindow ahead = {{(size_t)files->count, announce_matching_file}, reader};
    for (int i = 0; i < files->count; i++) {
        announce_window_reach(&ahead.window, (size_t)i);
        FileRank best = best_rank_in_file(reader, i);
        ranked[i] = (RankedFile){best, cutoff_rank_of_file(reader->pass->query.cutoffs, best), i};
    }
    qsort(ranked, files->count, sizeof *ranked, order_by_rank);

    const ListedPath *listed = files->files;
    files->files = ARENA_NEW(arena, ListedPath, files->count);
    FileRank *ranks = ARENA_NEW(arena, FileRank, files->count);
    for (int i = 0; i < files->count; i++) {
        files->files[i] = listed[ranked[i].index];
        ranks[i] = ranked[i].best;
    }
    arena_free(ranked);
    return ranks;
}
