/* Who may name which paths, and whose credentials a remote request carries. */
#ifndef FDW_ACCESS_H
#define FDW_ACCESS_H

#include "pg/compat.h"

#include "storage/path_list.h"
#include "storage/store.h"

/* Fails unless `role` may name files on the server. `action` completes "permission denied to". */
void require_file_privilege(Oid role, const char *action);

/* The same for the current user, unless all paths are s3:// ones, which go only to a server. */
void require_path_privilege(PathList paths, const char *action);
void require_filename_privilege(const char *filename, const char *action);

/* Fails unless the server is one of ours, and the current user may use it. */
Oid require_server(const char *name);

/* Whether the server's wrapper, under whatever name, is ours. */
bool is_parquet_server(Oid server);

/* Each lives in a memory context of its own, under the current one. `server` may be invalid. */
Store *store_for_server(Oid server);
/* `reader` is the role whose mapping counts; invalid for the current user. */
Store *store_for_table(Oid relation, Oid reader);

Oid relation_owner(Oid relation);

#endif
