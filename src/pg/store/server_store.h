/*
 * Makes the Store (see storage/remote/store.h) through which one role reaches the files of a table
 * or of a server. It supplies what the catalogs hold: the endpoint, the credentials and the keys.
 */
#ifndef FDW_SERVER_STORE_H
#define FDW_SERVER_STORE_H

#include "pg/host/compat.h"

#include "parquet/metadata/footer.h"
#include "pg/catalog/options.h"
#include "storage/remote/store.h"

/* A store lives in a memory context of its own, under the current one. `server` may be invalid. */
Store *store_for_server(Oid server);

/* `reader` is the role whose user mapping is used, or InvalidOid for the current user. */
Store *store_for_table(Oid relation, Oid reader);

/* As store_for_server(), for files that are to become tables with these options. */
Store *store_for_import(Oid server, const TableOptions *options);

/* Returns a file's footer, from the cache where it can. It lasts as long as the source. */
Footer *store_read_footer(Store *store, Source *source, ColumnChoice choice);

/* Tells whether the store has met an encrypted file, and so has looked for keys. */
bool store_sought_keys(const Store *store);

#endif
