#include "pg/store/server_store.h"

#include "catalog/pg_foreign_server.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/host/settings.h"
#include "pg/keys/role_keyring.h"
#include "pg/store/footer_cache.h"

/*
 * A Store, with what it needs to look up its services and keys. The catalogs are read only when a
 * remote or encrypted file is met, which for most tables is never.
 */
typedef struct ServerStore {
    Store store;
    Oid relation; /* or invalid */
    Oid server;
    Oid reader;
    const Service *services[SCHEME_UNKNOWN + 1]; /* by scheme; NULL until it is needed */
    FooterReader footers;
} ServerStore;

static Service service_of(const ServerStore *store, Scheme scheme) {
    if (!OidIsValid(store->server) && scheme_has_buckets(scheme))
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("an s3:// path needs a server"),
            errhint(
                "Give the server's name as the last argument, or in COPY as the option server."));
    if (!OidIsValid(store->server))
        return (Service){0};
    const ForeignServer *server = GetForeignServer(store->server);
    if (!scheme_has_buckets(scheme))
        return (Service){.ca_file = service_from(server->options, NIL).ca_file};
    if (OidIsValid(store->relation))
        require_owner_may_use(store->server, relation_owner(store->relation));
    return service_from(server->options, mapping_of(store->reader, store->server));
}

static const Service *find_service(Store *argument, Scheme scheme) {
    ServerStore *store = (ServerStore *)argument;
    const Service **known = &store->services[scheme];
    if (*known)
        return *known;
    MemoryContext caller = MemoryContextSwitchTo(context_of(store->store.memory.arena));
    if (OidIsValid(store->relation))
        store->server = GetForeignServerIdByRelId(store->relation);
    Service *service = palloc(sizeof *service);
    *service = service_of(store, scheme);
    service->timeout_ms = settings.remote_timeout_ms;
    MemoryContextSwitchTo(caller);
    return *known = service;
}

static Store *create_store(Oid relation, Oid server, Oid reader) {
    MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw store",
                                                  ALLOCSET_START_SMALL_SIZES);
    ServerStore *store = MemoryContextAlloc(context, sizeof *store);
    *store = (ServerStore){{find_service, footer_cache_has},
                           relation,
                           server,
                           OidIsValid(reader) ? reader : GetUserId()};
    store_init(&store->store, arena_of(context));
    store->footers.arena = arena_of(context);
    return &store->store;
}

Store *store_for_server(Oid server) {
    return create_store(InvalidOid, server, InvalidOid);
}

Store *store_for_table(Oid relation, Oid reader) {
    return create_store(relation, InvalidOid, reader);
}

Store *store_for_import(Oid server, const TableOptions *options) {
    ServerStore *store = (ServerStore *)store_for_server(server);
    store->footers.keyring = keyring_create(&store->store, server, store->reader, options);
    return &store->store;
}

static Keyring *create_keyring(ServerStore *store) {
    TableOptions options = {0};
    if (OidIsValid(store->relation)) {
        const ForeignTable *table = GetForeignTable(store->relation);
        store->server = table->serverid;
        options = table_options_from(table->options);
    }
    return keyring_create(&store->store, store->server, store->reader, &options);
}

Footer *store_read_footer(Store *store, Source *source, ColumnChoice choice) {
    FooterReader *reader = &((ServerStore *)store)->footers;
    if (!reader->keyring)
        reader->keyring = create_keyring((ServerStore *)store);
    Footer *footer = footer_cache_get(reader, source, choice);
    store->largest_footer = Max(store->largest_footer, footer->range.size);
    return footer;
}

bool store_sought_keys(const Store *store) {
    const Keyring *keyring = ((const ServerStore *)store)->footers.keyring;
    return keyring && keyring_was_used(keyring);
}
