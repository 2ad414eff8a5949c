/*
 * Includes postgres.h, and hides the differences between server versions. Files in src/pg must
 * include it, directly or through another header, before any of PostgreSQL's headers.
 */
#ifndef FDW_COMPAT_H
#define FDW_COMPAT_H

#include "postgres.h"

#include "fmgr.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM < 140000
#error "parquet_fdw needs PostgreSQL 14 or later"
#endif

/* Declares a function that SQL calls. Before 16, PG_FUNCTION_INFO_V1 does not export it. */
#define SQL_FUNCTION(name)                           \
    extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS); \
    PG_FUNCTION_INFO_V1(name)

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved EmitWarningsOnPlaceholders
#define TUPLESORT_NONE false
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#define FileSetCreate SharedFileSetCreate
#define FileSetOpen SharedFileSetOpen
#define FILES_OF(shared_set) (shared_set)
#define DATABASE_LOCALE_PROVIDER(database) COLLPROVIDER_LIBC
#define LOCALE_NAME_OF(datum) pstrdup(NameStr(*DatumGetName(datum)))
#else
#define FILES_OF(shared_set) (&(shared_set)->fs)
#define DATABASE_LOCALE_PROVIDER(database) ((database)->datlocprovider)
#define LOCALE_NAME_OF(datum) TextDatumGetCString(datum)
#endif

#if PG_VERSION_NUM < 160000
#define may_execute(function, role) (pg_proc_aclcheck(function, role, ACL_EXECUTE) == ACLCHECK_OK)
#define may_use_server(server, role) \
    (pg_foreign_server_aclcheck(server, role, ACL_USAGE) == ACLCHECK_OK)
#define parse_qualified_name(text) stringToQualifiedNameList(text)
#define existing_pathkey(root, expr, sort_operator, relids) \
    build_expression_pathkey(root, expr, NULL, sort_operator, relids, false)
#define TOP_PARENT_OF(rel) ((rel)->top_parent_relids)
#define pathkeys_of_group_keys(root) ((root)->group_pathkeys)
#define RequiredPrivileges RangeTblEntry
#define REQUIRED_PRIVILEGES_OF(query) ((query)->rtable)
#define AS_CHILD(rel) ((rel)->relids)
#define without_nulling_joins(expr, column) (expr)
#define take_nulling_joins(placeholder, column) ((void)0)
#else
#define may_execute(function, role) \
    (object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE) == ACLCHECK_OK)
#define may_use_server(server, role) \
    (object_aclcheck(ForeignServerRelationId, server, role, ACL_USAGE) == ACLCHECK_OK)
#define parse_qualified_name(text) stringToQualifiedNameList(text, NULL)
#define existing_pathkey(root, expr, sort_operator, relids) \
    build_expression_pathkey(root, expr, sort_operator, relids, false)
#define TOP_PARENT_OF(rel) ((rel)->top_parent)
#define pathkeys_of_group_keys(root) \
    list_copy_head((root)->group_pathkeys, (root)->num_groupby_pathkeys)
#define RequiredPrivileges RTEPermissionInfo
#define REQUIRED_PRIVILEGES_OF(query) ((query)->rteperminfos)
#define AS_CHILD(rel) (rel)
/* From 16 on, a column records the outer joins that may have made it NULL. */
#define without_nulling_joins(expr, column) \
    remove_nulling_relids(expr, (column)->varnullingrels, NULL)
#define take_nulling_joins(placeholder, column) \
    ((placeholder)->phnullingrels = bms_copy((column)->varnullingrels))
#endif

#if PG_VERSION_NUM >= 180000
/* From 18 on, a parsed query names its group keys as the columns of a range table entry. */
#define GROUP_KEY_OF(entry, position) \
    ((entry)->rtekind == RTE_GROUP ? list_nth((entry)->groupexprs, (position)-1) : NULL)
#define is_virtual_column(attribute) ((attribute)->attgenerated == ATTRIBUTE_GENERATED_VIRTUAL)
#define with_virtual_columns_expanded(node, relation) \
    expand_generated_columns_in_expr(node, relation, 1)
#define collation_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#define EXPLAIN_FORMAT_HEADER "commands/explain_format.h"
#define EXPLAIN_STATE_HEADER "commands/explain_state.h"
#else
#define GROUP_KEY_OF(entry, position) NULL
#define is_virtual_column(attribute) false
#define with_virtual_columns_expanded(node, relation) (node)
#define collation_is_c(collation) lc_collate_is_c(collation)
#define EXPLAIN_FORMAT_HEADER "commands/explain.h"
#define EXPLAIN_STATE_HEADER "commands/explain.h"
#endif

#if PG_VERSION_NUM >= 170000
#define is_json_function(node) \
    (IsA(node, JsonConstructorExpr) || IsA(node, JsonIsPredicate) || IsA(node, JsonExpr))
#elif PG_VERSION_NUM >= 160000
#define is_json_function(node) (IsA(node, JsonConstructorExpr) || IsA(node, JsonIsPredicate))
#else
#define is_json_function(node) false
#endif

#if PG_VERSION_NUM >= 170000
#define plan_subquery(query, root) subquery_planner((root)->glob, query, root, false, 0, NULL)
#else
#define plan_subquery(query, root) subquery_planner((root)->glob, query, root, false, 0)
#endif
#if PG_VERSION_NUM >= 160000
#define new_subquery_path(root, rel, below) \
    create_subqueryscan_path(root, rel, below, false, NIL, NULL)
#else
#define new_subquery_path(root, rel, below) create_subqueryscan_path(root, rel, below, NIL, NULL)
#endif

/* Gives the quals of an outer query at which a WindowAggPath stops early. */
#if PG_VERSION_NUM >= 170000
#define RUN_CONDITIONS_OF(window_path) ((window_path)->runCondition)
#elif PG_VERSION_NUM >= 150000
#define RUN_CONDITIONS_OF(window_path) ((window_path)->winclause->runCondition)
#else
#define RUN_CONDITIONS_OF(window_path) NIL
#endif

#if PG_VERSION_NUM >= 170000
#define json_lexer_over(text) \
    makeJsonLexContextCstringLen(NULL, text, strlen(text), GetDatabaseEncoding(), true)
#else
#define json_lexer_over(text) \
    makeJsonLexContextCstringLen(text, (int)strlen(text), GetDatabaseEncoding(), true)
#endif

/* Gives TZ or DTZ for a lower-case abbreviation with a fixed offset, and DYNTZ for any other. */
#if PG_VERSION_NUM >= 160000
#define decode_zone_abbreviation(name, kind, offset, zone) \
    ((void)DecodeTimezoneAbbrev(0, name, kind, offset, zone, &(DateTimeErrorExtra){0}))
#else
#define decode_zone_abbreviation(name, kind, offset, zone) \
    ((void)(*(kind) = DecodeTimezoneAbbrev(0, name, offset, zone)))
#endif

#if PG_VERSION_NUM >= 150000
#define analyze_and_rewrite(raw, text) pg_analyze_and_rewrite_fixedparams(raw, text, NULL, 0, NULL)
#else
#define analyze_and_rewrite(raw, text) pg_analyze_and_rewrite(raw, text, NULL, 0, NULL)
#endif
#if PG_VERSION_NUM >= 160000
#define owns_relation(relation, role) object_ownercheck(RelationRelationId, relation, role)
#define PRIVILEGES_OF_ITEM(item) ((item)->p_perminfo)
#define check_table_privileges(state) \
    ExecCheckPermissions((state)->p_rtable, (state)->p_rteperminfos, true)
#else
#define owns_relation(relation, role) pg_class_ownercheck(relation, role)
#define PRIVILEGES_OF_ITEM(item) ((item)->p_rte)
#define check_table_privileges(state) ExecCheckRTPerms((state)->p_rtable, true)
#endif
#if PG_VERSION_NUM >= 180000
#define run_to_the_end(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define run_to_the_end(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

/* A function's constant gets the types of its arguments once it has a namesake. */
#if PG_VERSION_NUM < 180000
#define F_REVERSE_TEXT F_REVERSE
#endif

#if PG_VERSION_NUM >= 170000
#define OWNER_OF_WAIT_SETS CurrentResourceOwner
#define wait_event_named(name) WaitEventExtensionNew(name)
#else
#define wait_event_named(name) ((void)(name), PG_WAIT_EXTENSION)
#define OWNER_OF_WAIT_SETS CurrentMemoryContext
#endif

/*
 * The constructors of planner paths take a count of disabled nodes from 18 on, and a list of join
 * clauses from 17 on. Each macro supplies its argument with the comma, or nothing.
 */
#if PG_VERSION_NUM >= 180000
#define NO_DISABLED_NODES 0,
#define disabled_nodes_of(path) ((path)->disabled_nodes)
#define inherit_disabled_nodes(path, child) ((path)->disabled_nodes += (child)->disabled_nodes)
#else
#define NO_DISABLED_NODES
#define disabled_nodes_of(path) 0
#define inherit_disabled_nodes(path, child) ((void)(child))
#endif
#if PG_VERSION_NUM >= 170000
#define NO_JOIN_CLAUSES NIL,
#else
#define NO_JOIN_CLAUSES
#endif
#define new_scan_path(root, rel, rows, startup, total, pathkeys, required_outer, private)      \
    create_foreignscan_path(root, rel, NULL, rows, NO_DISABLED_NODES startup, total, pathkeys, \
                            required_outer, NULL, NO_JOIN_CLAUSES private)
#define new_upper_path(root, rel, target, rows, startup, total, private)                      \
    create_foreign_upper_path(root, rel, target, rows, NO_DISABLED_NODES startup, total, NIL, \
                              NULL, NO_JOIN_CLAUSES private)

/*
 * Aggregates' transition states are private to the server. pg/aggregate/aggregate_state.c writes
 * them only for the versions whose layout it knows, and on which it has been tested.
 */
#define KNOWS_AGGREGATE_STATES (PG_VERSION_NUM < 190000)
#define NUMERIC_STATES_HAVE_WIDE_FIELDS (PG_VERSION_NUM >= 150000)

#endif
