#include "pg/host/settings.h"

#include <limits.h>

#include "utils/guc.h"

#include "base/cpu.h"

Settings settings;

static void define_switch(const char *name, const char *description, bool *value) {
    DefineCustomBoolVariable(name, description, NULL, value, true, PGC_USERSET, GUC_EXPLAIN, NULL,
                             NULL, NULL);
}

static void define_size(const char *name, const char *description, int *value, int default_kb) {
    DefineCustomIntVariable(name, description, NULL, value, default_kb, 0, MAX_KILOBYTES,
                            PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
}

static void assign_simd(bool allowed, void *extra) {
    cpu_allow_simd(allowed);
}

void settings_define(void) {
    static bool enable_simd, use_threads, enable_multifile;

    define_switch("parquet_fdw.enable_pruning",
                  "Skips files, row groups and pages that cannot match.", &settings.enable_pruning);
    define_switch("parquet_fdw.enable_vector_filter",
                  "Drops rows that cannot match before tuples are made.",
                  &settings.enable_vector_filter);
    define_switch("parquet_fdw.enable_topn",
                  "Skips rows that cannot reach an ORDER BY ... LIMIT, min or max.",
                  &settings.enable_topn);
    define_switch("parquet_fdw.enable_aggregate_pushdown",
                  "Computes aggregates on decoded columns.", &settings.enable_aggregate_pushdown);
    define_switch("parquet_fdw.enable_join_pushdown", "Computes joins on decoded columns.",
                  &settings.enable_join_pushdown);
    define_switch("parquet_fdw.enable_subquery_rewrite",
                  "Spares subqueries and CTEs from reading a file again and again.",
                  &settings.enable_subquery_rewrite);
    define_switch("parquet_fdw.enable_multifile_merge", "Merges sorted files to give an order.",
                  &settings.enable_multifile_merge);
    define_size("parquet_fdw.whole_file_limit",
                "The largest file that read_mode 'auto' reads in one piece.",
                &settings.whole_file_limit_kb, 4 * 1024);
    define_size("parquet_fdw.footer_cache_size", "Memory for parsed footers in each backend.",
                &settings.footer_cache_kb, 64 * 1024);
    define_size("parquet_fdw.snapshot_cache_size",
                "Memory for the file lists of Delta Lake and Iceberg tables in each backend.",
                &settings.snapshot_cache_kb, 256 * 1024);
    DefineCustomIntVariable("parquet_fdw.remote_buffer_size",
                            "Memory for the remote bytes that one scan fetches ahead.", NULL,
                            &settings.remote_buffer_kb, 64 * 1024, 1024, MAX_KILOBYTES, PGC_USERSET,
                            GUC_UNIT_KB, NULL, NULL, NULL);
    DefineCustomIntVariable(
        "parquet_fdw.remote_timeout",
        "How long a remote server may stay silent before a request is tried again.", NULL,
        &settings.remote_timeout_ms, 30000, 1, INT_MAX, PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
    DefineCustomBoolVariable("parquet_fdw.enable_simd", "Uses AVX2 where the processor has it.",
                             NULL, &enable_simd, true, PGC_USERSET, 0, NULL, assign_simd, NULL);

    /* These two are accepted for compatibility with adjust/parquet_fdw. */
    define_switch("parquet_fdw.use_threads", "Has no effect.", &use_threads);
    define_switch("parquet_fdw.enable_multifile", "Has no effect.", &enable_multifile);
    MarkGUCPrefixReserved("parquet_fdw");
}
