/* Defines what the host tells a join: its kind, its columns, and how to read its two inputs. */
#ifndef ENGINE_JOIN_SETUP_H
#define ENGINE_JOIN_SETUP_H

#include "engine/batch/batch_source.h"
#include "engine/exchange/exchange.h"
#include "engine/expr/filter.h"
#include "engine/rows/row_capture.h"

/* Further equalities are checked as conditions. */
#define MOST_JOIN_KEYS 8

/* The build side is read first, into a table. The probe side's rows are then looked up there. */
typedef enum JoinSide { PROBE_SIDE, BUILD_SIDE } JoinSide;

/* Which pairs of matching rows a join gives. */
typedef enum PairsGiven {
    ALL_PAIRS,
    ONE_PAIR_PER_PROBE_ROW, /* a semi join */
    ONE_PAIR_PER_BUILD_ROW, /* a semi join whose smaller side is the one that it keeps */
    NO_PAIRS                /* an anti join */
} PairsGiven;

typedef struct JoinRules {
    PairsGiven pairs;
    /* For each side: a row without a partner is given, with NULLs for the other side's columns. */
    bool gives_unmatched[2];
    /* As in NOT IN, a NULL key matches every row. Such an anti join keeps its probe side. */
    bool null_matches_all;
} JoinRules;

/* One input during a pass. Its expressions are EXPR_SETTLED nodes over the batches of `source`. */
typedef struct JoinInput {
    BatchSource *source; /* it has no open filters */
    int key_count;
    BatchExpr **words; /* for each key */
    RowCapture taken;  /* the columns that the join takes from this side */
} JoinInput;

/* One column of a join's batches. */
typedef struct JoinColumn {
    JoinSide side;
    int index; /* among those taken from that side */
} JoinColumn;

enum { NO_SET = -1, SET_OF_WORDS = -2 };

typedef struct JoinSetup {
    JoinRules rules;
    int key_count;
    int column_count;
    const JoinColumn *columns;
    const ValueType *types;
    TimeZone *zone;

    /* These are about the join's own batches. A pair matches only if it passes `conditions`. */
    FilterList conditions;
    FilterList filters; /* every row that is given must pass these, also an unmatched one */

    /*
     * For each key, where a small table has the values for KeyFilter.set: SET_OF_WORDS, NO_SET, or
     * the index of a column of strings that is taken from the build side.
     */
    int set_columns[MOST_JOIN_KEYS];
    bool expects_few_matches; /* so a large key filter is worth building */
    bool build_is_whole; /* every process would get all of the build input, so only one reads it */

    size_t memory_limit; /* for each process */
    Exchange *exchange;  /* its board has join_board_size() bytes */
    void *host;
    /* Starts to read an input. The key filters are complete before the probe side is opened. */
    JoinInput (*open_input)(void *host, JoinSide side);
} JoinSetup;

#endif
