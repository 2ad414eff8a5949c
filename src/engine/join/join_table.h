/*
 * A JoinTable finds the stored rows that have a given word, which is their first column. Rows are
 * known by their number: their index plus 1, so that 0 can mean none.
 *
 * A slot has the number of the newest row with some word, and `next` leads from each row to the
 * previous one with the same word. Where the words lie close together, each possible one has a slot
 * of its own. Otherwise a word's slot is the first from its hash on that is free or has that word.
 *
 * The table holds no pointers into itself, so processes can share one, and fill it at the same
 * time.
 */
#ifndef ENGINE_JOIN_TABLE_H
#define ENGINE_JOIN_TABLE_H

#include "engine/rows/stored_rows.h"

/* Two slots for each row must still be counted in 32 bits. */
#define MOST_TABLE_ROWS (1 << 30)
/* What a hashed table needs for each row: two slots, `next` and `is_matched`. */
#define TABLE_BYTES_PER_ROW 13

typedef struct JoinTable {
    StoredRows rows;
    bool is_direct; /* a word's slot is its distance from `lowest` */
    int64_t lowest;
    size_t slot_count;
    uint32_t *slots;
    uint32_t *next;      /* by a row's index */
    uint8_t *is_matched; /* by a row's index */
    bool has_duplicates; /* some word has several rows */
} JoinTable;

/*
 * Chooses the slots for `count` rows whose words lie from `lowest` to `highest`, and returns the
 * bytes that the table needs beside the rows. A direct table is chosen only if that is within
 * `room`.
 */
size_t join_table_plan(JoinTable *table, uint32_t count, int64_t lowest, int64_t highest,
                       size_t room);

/* Points the table at its memory. One process must pass `clears`, before any inserts. */
void join_table_place(JoinTable *table, uint8_t *memory, bool clears);

/* Inserts some rows, but for those whose word is NULL. Returns true if a word was there already. */
bool join_table_insert(const JoinTable *table, uint32_t first, uint32_t count, bool is_shared);

/* Sets `numbers` to the number of the newest row with each word of a flat vector, or to 0. */
void join_table_find(const JoinTable *table, const Vector *words, uint32_t count,
                     uint32_t *numbers);

#endif
