#include "engine/scan/file_pieces.h"

#include <stdlib.h>

/* Every process that reads a piece must load the row group's dictionaries, so pieces are long. */
#define PIECE_ROWS (1 << 20)
#define MOST_PIECES_IN_ROW_GROUP 256

int64_t pieces_in_row_group(int64_t row_count) {
    return LESSER(GREATER(row_count / PIECE_ROWS, 1), MOST_PIECES_IN_ROW_GROUP);
}

static int order_by_turn(const void *a, const void *b) {
    const Piece *x = a, *y = b;
    if (x->turn != y->turn)
        return THREE_WAY(x->turn, y->turn);
    return x->row_group != y->row_group ? THREE_WAY(x->row_group, y->row_group)
                                        : THREE_WAY(x->rows.first, y->rows.first);
}

/*
 * Puts first the pieces whose statistics promise the best keys. With several cutoffs, it sorts by
 * each in turn, and then by each row group's best place in any of those orders. The order does not
 * depend on the cutoffs' bounds, so it is the same in every process.
 */
static void put_promising_first(Pruner *pruner, Piece *pieces, size_t count) {
    int row_group_count = pruner->batch->footer->row_group_count;
    int64_t *best_place = ARENA_NEW(pruner->batch->arena, int64_t, row_group_count);
    for (int c = 0; c < pruner->cutoff_count; c++) {
        for (size_t i = 0; i < count; i++) {
            pruner_consider_row_group(pruner, pieces[i].row_group);
            pieces[i].turn =
                cutoff_best_rank(&pruner->cutoffs[c], pruner_range(pruner, pruner->cutoffs[c].key));
        }
        qsort(pieces, count, sizeof *pieces, order_by_turn);
        for (size_t i = count; i-- > 0;)
            if (c == 0 || (int64_t)i < best_place[pieces[i].row_group])
                best_place[pieces[i].row_group] = (int64_t)i;
    }
    for (size_t i = 0; i < count; i++)
        pieces[i].turn = best_place[pieces[i].row_group];
    qsort(pieces, count, sizeof *pieces, order_by_turn);
    arena_free(best_place);
}

/*
 * Row groups are not split when a nested column is read. Unless the file has an offset index,
 * reaching a row of such a column means decoding all the rows before it.
 */
static bool has_nested_column(const FileBatch *batch) {
    for (int i = 0; i < batch->base.column_count; i++)
        if (batch->columns[i].binding->leaf_count >
                (batch->columns[i].binding->kind == BOUND_TO_LEAF) &&
            !batch->columns[i].binding->is_fallback)
            return true;
    return false;
}

int file_pieces_list(Pruner *pruner, bool prunes, bool is_parallel, ByteBuffer *pieces) {
    const Footer *footer = pruner->batch->footer;
    bool splits_row_groups = is_parallel && !has_nested_column(pruner->batch);
    int pruned = 0;
    pieces->size = 0;
    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        int64_t rows = footer->row_groups[row_group].row_count,
                count = splits_row_groups ? pieces_in_row_group(rows) : 1;
        bool is_pruned = false;
        host_poll();
        if (prunes && pruner->filters->count > 0) {
            pruner_consider_row_group(pruner, row_group);
            is_pruned = !pruner_filters_may_match(pruner);
        }
        pruned += is_pruned;
        for (int64_t i = 0; i < count && rows > 0; i++)
            *BUFFER_PUSH(pieces, Piece) =
                (Piece){row_group,
                        {rows / count * i, i + 1 == count ? rows : rows / count * (i + 1)},
                        is_pruned};
    }
    if (prunes && pruner->cutoff_count > 0 && pieces->size > 0)
        put_promising_first(pruner, BUFFER_ITEMS(pieces, Piece), BUFFER_COUNT(pieces, Piece));
    return pruned;
}
