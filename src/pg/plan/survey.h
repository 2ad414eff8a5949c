/*
 * A survey is what planning learns of a table from a sample of its files. scan_plan.c takes one for
 * each table in a query, and costs.c turns its figures into costs. aggregate_plan.c takes a second
 * one for the arguments of min and max.
 *
 * A survey prunes with the same code as a scan, but reads no rows, and knows no parameters:
 *
 *   1. It translates the quals, and lists a bounded number of the directories that they leave.
 *   2. It drops the files that their paths rule out, and reads the footers of a bounded number of
 *      the others, spread evenly over the list.
 *   3. For each row group that statistics do not rule out, it adds up the sizes, estimates the rows
 *      that pass, and notes the range of each SurveyKey (see key_spread.h).
 *   4. It scales the sums up to the estimated number of files.
 *
 * So planning takes a bounded number of footers for a table of any size. The files may change
 * before a plan runs, so no answer may depend on a survey: execution lists and prunes again. To
 * spare it the round trips, the survey hands over its store, with what that has fetched; see
 * store_handover.h.
 */
#ifndef FDW_SURVEY_H
#define FDW_SURVEY_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

#include "pg/estimate/qual_shares.h"
#include "pg/operator/operator.h"
#include "pg/plan/key_spread.h"

/* The size of one column in the kept row groups of the files that were looked at. */
typedef struct StoredWidth {
    double bytes, values;
    bool is_encoded; /* a dictionary or shared prefixes hide how long its strings are */
} StoredWidth;

/* Sizes are in decompressed bytes. Figures are scaled up when only some files were looked at. */
typedef struct Survey {
    double files, row_groups, rows;
    /* The figures from here to `passing_rows` cover only the row groups that pruning leaves. */
    double kept_row_groups, kept_rows, kept_pieces;
    double filter_bytes, filter_values; /* in the columns that quals and keys use */
    double other_bytes, other_values;
    double dictionary_bytes; /* the part of `other_bytes` that is in dictionaries */
    double passing_rows;     /* the rows that are expected to pass all quals */
    bool is_remote;
    int ticket;             /* see store_hand_over() */
    bool has_bloom_filters; /* some qual can be tested against a Bloom filter */
    bool has_full_kernels;  /* kernels compute every qual, once its parameters are known */

    /* Indexed by attribute number - 1. The attributes that the query does not use are opaque. */
    ValueType *column_types;
    StoredWidth *stored_widths;

    SurveyedFiles surveyed;
    QualShare *qual_shares; /* for each qual */
    List *numeric_fits;     /* see table_fit_numerics() */
    List *obstacles;        /* for each qual, why it cannot prune, or NULL */
    PlannedPruning planned;
} Survey;

/* Returns a SurveyKey for each key of a top-N operator. */
List *survey_keys_of(const TopNOperator *top, double limit);

/*
 * Surveys a table. `quals` is a list of RestrictInfo, `outputs` is as in ScanOperator, and `keys` a
 * list of SurveyKey, whose results are filled in. `ticket` is that of an earlier survey whose store
 * is to be reused, or 0.
 */
Survey survey_table(PlannerInfo *root, RelOptInfo *rel, Oid relation, List *attributes, List *quals,
                    List *outputs, List *keys, int ticket);

/* Narrows a survey to what one value of a key, known only at run time, will leave. */
void survey_expect_look_up(Survey *survey, const SurveyKey *key);

/* Returns an integer for each RestrictInfo: 1 if row security lets it run ahead of the others. */
List *prunable_flags(RelOptInfo *rel, List *quals);

#endif
