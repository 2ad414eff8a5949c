/* Defines the parquet_fdw.* settings, and holds their values. */
#ifndef FDW_SETTINGS_H
#define FDW_SETTINGS_H

#include "pg/host/compat.h"

typedef struct Settings {
    bool enable_pruning;
    bool enable_vector_filter;
    bool enable_topn;
    bool enable_aggregate_pushdown;
    bool enable_join_pushdown;
    bool enable_subquery_rewrite;
    bool enable_multifile_merge;
    int whole_file_limit_kb;
    int footer_cache_kb;
    int snapshot_cache_kb;
    int remote_buffer_kb;
    int remote_timeout_ms;
} Settings;

extern Settings settings;

void settings_define(void);

#endif
