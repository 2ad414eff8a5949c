#include "lake/deletes/row_walk.h"

RowWalk *row_walk_open(Source *source, int leaf_count) {
    Arena *arena = source->arena;
    RowWalk *walk = ARENA_NEW(arena, RowWalk, 1);
    *walk = (RowWalk){source,
                      footer_read(source, NULL, (ColumnChoice){0}, arena),
                      ARENA_NEW(arena, WalkedLeaf, leaf_count),
                      leaf_count,
                      .row = -1,
                      .read = {decompressor_create(arena), buffer_in(arena), true},
                      .memory = scratch_in(arena),
                      .row_group = -1};
    return walk;
}

static void choose_leaves(void *argument, Schema *schema, uint8_t *wants) {
    const RowWalk *walk = argument;
    for (int i = 0; i < walk->leaf_count; i++)
        if (walk->leaves[i].node)
            want_column(wants, walk->leaves[i].node, WANT_CHUNKS);
}

void row_walk_start(RowWalk *walk) {
    for (WalkedLeaf *leaf = walk->leaves; leaf < walk->leaves + walk->leaf_count; leaf++) {
        if (leaf->node && !node_is_scalar(leaf->node))
            host_fail(FAIL_CORRUPT, place_of_file(walk->source->name),
                      "a column that identifies deleted rows is nested");
        chunk_cursor_init(&leaf->reader.cursor, &walk->read, walk->source->arena);
    }
    footer_load(walk->footer, walk->source, (ColumnChoice){choose_leaves, walk});
}

static int64_t rows_left_in_group(const RowWalk *walk) {
    return walk->row_group < 0
               ? 0
               : walk->footer->row_groups[walk->row_group].row_count - walk->batch.first;
}

static bool read_batch(RowWalk *walk) {
    host_poll();
    walk->batch.first += walk->batch.count;
    while (rows_left_in_group(walk) == 0) {
        if (walk->row_group + 1 == walk->footer->row_group_count)
            return false;
        walk->row_group++;
        walk->batch.first = 0;
    }
    walk->batch.count = (uint32_t)LESSER(rows_left_in_group(walk), BATCH_ROWS);
    walk->in_batch = 0;
    scratch_reset(&walk->memory);
    for (WalkedLeaf *leaf = walk->leaves; leaf < walk->leaves + walk->leaf_count; leaf++) {
        if (leaf->node && walk->batch.first == 0)
            column_reader_open(&leaf->reader, (ChunkRef){walk->source, walk->footer,
                                                         walk->row_group, leaf->node->first_leaf});
        if (leaf->node)
            leaf->values =
                column_reader_read(&leaf->reader, &walk->batch, &walk->memory, &(bool){false});
    }
    return true;
}

bool row_walk_next(RowWalk *walk) {
    walk->row++;
    return ++walk->in_batch < walk->batch.count || read_batch(walk);
}

bool row_walk_value(const RowWalk *walk, int leaf, Scalar *value) {
    const Vector *values = &walk->leaves[leaf].values;
    uint32_t position = vector_position(values, walk->in_batch);
    if (values->codes ? position == values->entries - 1 : vector_flag(values, position))
        return false;
    *value = values_get(values->values, leaf_form(walk->leaves[leaf].node), position);
    return true;
}
