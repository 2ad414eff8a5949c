#include "engine/join/join_input.h"

#include "base/hash.h"
#include "engine/expr/evaluate.h"

static int key_columns_of(const JoinSetup *setup, JoinSide side) {
    return side == BUILD_SIDE && setup->key_count > 1 ? setup->key_count : 0;
}

RowBuffer join_buffer_for(const JoinSetup *setup, JoinSide side, Arena *arena) {
    ValueType *types = ARENA_NEW(arena, ValueType, 1 + setup->column_count + MOST_JOIN_KEYS);
    int count = 1;
    types[WORD_COLUMN] = type_of(TYPE_INT8);
    for (int i = 0; i < setup->column_count; i++) {
        if (setup->columns[i].side != side)
            continue;
        types[stored_column_of(setup->columns[i].index)] = setup->types[i];
        count++;
    }
    for (int key = 0; key < key_columns_of(setup, side); key++)
        types[count++] = type_of(TYPE_INT8);
    return row_buffer_in(types, count, arena);
}

static void evaluate_keys(const JoinInput *input, Vector *keys) {
    Batch *batch = input->source->batch;
    for (int key = 0; key < input->key_count; key++) {
        keys[key] = expr_evaluate(input->words[key], batch);
        keys[key] = vector_flatten(&keys[key], FORM_INT, batch->row_count, &batch->scratch);
    }
}

/* Without keys all rows get one word, and so every pair is tried. */
static Vector combined_words(const Vector *keys, int key_count, Batch *batch) {
    if (key_count == 1)
        return keys[0];
    uint32_t count = batch->row_count;
    uint64_t *restrict hashes = scratch_alloc_zeroed(&batch->scratch, count * sizeof *hashes);
    uint8_t *flags = NULL;
    for (const Vector *key = keys; key < keys + key_count; key++) {
        const uint64_t *words = key->values;
        for (uint32_t i = 0; i < count; i++)
            hashes[i] = hash_word(hashes[i], words[i]);
        flags = flags_unite(flags, key->flags, count, &batch->scratch);
    }
    return (Vector){.values = hashes, .flags = flags};
}

Vector join_input_words(const JoinInput *input) {
    Vector keys[MOST_JOIN_KEYS];
    evaluate_keys(input, keys);
    return combined_words(keys, input->key_count, input->source->batch);
}

/* Drops the rows that can have no partner, from the batch and from `keys`. */
static void drop_hopeless(Batch *batch, Vector *keys, int key_count, const KeyFilter *filters) {
    uint32_t count = batch->row_count;
    uint8_t mask[BATCH_ROWS], is_admitted[BATCH_ROWS];
    memset(mask, 1, count);
    for (int key = 0; key < key_count; key++) {
        for (uint32_t i = 0; keys[key].flags && i < count; i++)
            mask[i] &= !keys[key].flags[i];
        if (!filters)
            continue;
        key_filter_test(&filters[key], keys[key].values, count, is_admitted);
        for (uint32_t i = 0; i < count; i++)
            mask[i] &= is_admitted[i];
    }
    if (!memchr(mask, 0, count))
        return;
    uint16_t kept[BATCH_ROWS + 8];
    count = mask_to_indexes(mask, count, kept);
    for (int key = 0; key < key_count; key++)
        keys[key] = vector_select(&keys[key], FORM_INT, kept, count, &batch->scratch);
    batch_narrow(batch, mask);
}

void join_input_store(const JoinSetup *setup, JoinSide side, const JoinInput *input,
                      const KeyFilter *filters, RowBuffer *buffer) {
    Batch *batch = input->source->batch;
    Vector keys[MOST_JOIN_KEYS];
    evaluate_keys(input, keys);
    if (!setup->rules.gives_unmatched[side])
        drop_hopeless(batch, keys, input->key_count, filters);
    if (batch->row_count == 0)
        return;

    int count = buffer->rows.column_count, key_columns = key_columns_of(setup, side);
    Vector *columns = SCRATCH_ARRAY(&batch->scratch, Vector, count),
           *images = scratch_alloc_zeroed(&batch->scratch, (size_t)count * sizeof *images);
    columns[WORD_COLUMN] = combined_words(keys, input->key_count, batch);
    row_capture_evaluate(&input->taken, batch, columns + stored_column_of(0),
                         images + stored_column_of(0));
    memcpy(columns + count - key_columns, keys, (size_t)key_columns * sizeof *keys);
    row_buffer_append(buffer, columns, images, batch->row_count);
}
