/*
 * Sends requests to an Iceberg REST catalog, as one role.
 *
 * A first request needs a token and the catalog's configuration. The process keeps those for the
 * catalog and credentials that it used last. No request follows a redirect, and no address is taken
 * from a reply, so the credentials go only where the server's options say.
 */
#ifndef LAKE_CATALOG_REQUESTS_H
#define LAKE_CATALOG_REQUESTS_H

#include "base/trees/tree.h"
#include "storage/paths/path_list.h"
#include "storage/remote/store.h"

/* The options of a server and of a user mapping. All strings but `uri` may be NULL. */
typedef struct Catalog {
    const char *uri, *warehouse, *prefix, *token_uri, *scope;
    const char *token, *client_id, *client_secret;
    const char *ca_file;
    int timeout_ms;
} Catalog;

/* Hashes all that decides what the catalog allows. It is never zero. */
uint64_t catalog_access_scope(const Catalog *catalog);

/* A namespace's levels, and a table's name or NULL. All are UTF-8. */
typedef struct CatalogName {
    PathList levels;
    const char *table;
} CatalogName;

typedef struct CatalogReply {
    const Tree *body;
    const char *address;              /* for messages */
    const Tree *defaults, *overrides; /* from the configuration; either may be NULL */
} CatalogReply;

/* Gets a table, or without one a page of a namespace's tables. The reply is in `memory`. */
CatalogReply catalog_get(const Catalog *catalog, CatalogName name, const char *page_token,
                         Store *store, Scratch *memory);

#endif
