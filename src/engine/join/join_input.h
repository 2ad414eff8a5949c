/*
 * Turns the batches of a join's input into words and stored rows.
 *
 * The first stored column has each row's word: that of its only key, or a hash of the words of
 * several. It is NULL if any key is. The columns that the join takes from the side come next. On
 * the build side, a join with several keys then has each key's own word, for its key filters.
 */
#ifndef ENGINE_JOIN_INPUT_H
#define ENGINE_JOIN_INPUT_H

#include "engine/join/join_setup.h"
#include "engine/rows/row_buffer.h"

#define WORD_COLUMN 0

static inline int stored_column_of(int taken) {
    return 1 + taken;
}

/* Returns an empty buffer with the stored columns of one side. */
RowBuffer join_buffer_for(const JoinSetup *setup, JoinSide side, Arena *arena);

/* Returns the stored column of the build side that has one key's own words. */
static inline int stored_column_of_key(const StoredRows *rows, int key_count, int key) {
    return key_count > 1 ? rows->column_count - key_count + key : WORD_COLUMN;
}

/* Returns the rows' words in the input's current batch, as a flat vector. */
Vector join_input_words(const JoinInput *input);

/*
 * Appends the rows of the input's current batch to `buffer`. Unless the join gives the side's
 * unmatched rows, it leaves out those with a NULL key, and those that `filters` turn down, which is
 * NULL or has an element for each key.
 */
void join_input_store(const JoinSetup *setup, JoinSide side, const JoinInput *input,
                      const KeyFilter *filters, RowBuffer *buffer);

#endif
