/*
 * Makes the Store (see storage/remote/store.h) through which one role reaches the files of a table
 * or of a server. It supplies what the catalogs hold: the endpoint, the credentials and the keys.
 */
#ifndef FDW_SERVER_STORE_H
#define FDW_SERVER_STORE_H

#include "pg/host/compat.h"

#include "lake/catalog/rest_catalog.h"
#include "parquet/metadata/footer.h"
#include "pg/catalog/options.h"
#include "storage/remote/store.h"

/* A store lives in a memory context of its own, under the current one. `server` may be invalid. */
Store *store_for_server(Oid server);

/* `reader` is the role whose user mapping is used, or InvalidOid for the current user. */
Store *store_for_table(Oid relation, Oid reader);

/* As store_for_server(), for files that are to become tables with these options. */
Store *store_for_import(Oid server, const TableOptions *options);

/* Tells the store which statement it serves, by that statement's memory context. */
void store_set_statement(Store *store, MemoryContext statement);

/* Returns that context, or for a store that serves no statement its own. */
MemoryContext store_statement(const Store *store);

/* Returns the role whose privileges decide which files may be read: for a table, its owner. */
Oid store_owner(const Store *store);

/* Returns the server's Iceberg catalog, with the reader's credentials. Fails if it has none. */
Catalog store_catalog(Store *store);

/*
 * Asks the catalog for a table, once for each store. The store then uses the keys that the catalog
 * lends for it. A store of a foreign table does so by itself, when it first needs keys.
 */
const CatalogTable *store_catalog_table(Store *store, const char *name);

/* Returns a file's footer, from the cache where it can. It lasts as long as the source. */
Footer *store_read_footer(Store *store, Source *source, ColumnChoice choice);

/* Tells whether the store has met an encrypted file, and so has looked for keys. */
bool store_sought_keys(const Store *store);

#endif
