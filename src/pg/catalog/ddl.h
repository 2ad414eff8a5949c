/* Writes and runs the statements that create tables. Every name and value is quoted. */
#ifndef FDW_DDL_H
#define FDW_DDL_H

#include "pg/host/compat.h"

#include "nodes/pg_list.h"

/* `name` is already quoted, `columns` is a list of definitions, and `options` a list of DefElem. */
char *create_table_statement(const char *name, List *columns, const char *server, List *options);

/* Joins a list of strings with commas, putting `prefix` before each. */
char *comma_separated(const char *prefix, List *items);

/* Quotes each of a list of names, and joins them with commas. */
char *quoted_names(List *names);

/* Returns the relation's name with its schema. */
char *quoted_relation_name(Oid relation);

void run_statement(const char *statement);

#endif
