/* What planning keeps for a foreign table: the fdw_private of its relation. */
#ifndef FDW_TABLE_PLANNING_H
#define FDW_TABLE_PLANNING_H

#include "pg/plan/survey.h"

/* What the partitions under one top-N have in common. */
typedef struct PartitionsTopN {
    int parameter; /* see TopNOperator.sharing */
    int64_t bound; /* the best of their SurveyKeys' */
} PartitionsTopN;

typedef struct TablePlanning {
    Oid relation;     /* invalid while only `early_ticket` is set */
    int early_ticket; /* of a store that has fetched ahead; see partition_prefetch.h */
    List *attributes;
    List *quals;   /* of RestrictInfo, without those that gate the whole scan */
    List *outputs; /* as in ScanOperator */
    Survey survey;
    TableProfile profile;
    List *join_keys; /* of SurveyKey */

    /* The operators that a path may put above the scan; see path_topped_by(). */
    TopNOperator *top_rows; /* NULL unless the query is a top-N that the scan can help */
    SurveyKey *top_key;
    PartitionsTopN *partitions_top_n; /* NULL unless this is a partition that has `top_rows` */
    MergeOperator *merge; /* NULL unless the query has a use for the order of the files */

    bool is_rescanned;  /* see query_is_rescanned() */
    bool gives_batches; /* a join or an aggregate of ours can read a plain scan without tuples */
    List *refusals;     /* as in ScanOperator */
} TablePlanning;

/* Returns the fdw_private of a path for the table's rows whose top operator is of this kind. */
static inline List *path_topped_by(OperatorKind top) {
    return list_make1_int(top);
}

#endif
