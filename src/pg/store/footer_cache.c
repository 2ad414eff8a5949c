#include "pg/store/footer_cache.h"

#include "lib/ilist.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "base/activity.h"
#include "base/hash.h"
#include "pg/host/host.h"
#include "pg/host/settings.h"

typedef struct CachedFooter {
    uint64 path_hash; /* of the path and the access scope */
    const char *path;
    uint64 access_scope;
    uint64 version;
    int64 change_stamp;
    Footer *footer;
    MemoryContext context; /* holds this struct too */
    Size bytes;
    int users;       /* pins by sources, and by a reader that keeps it */
    bool is_listed;  /* it is in `slots` and `by_recency` */
    bool is_loading; /* footer_load() is running, or failed and may have left garbage */
    dlist_node recency;
} CachedFooter;

typedef struct CacheSlot {
    uint64 path_hash;
    CachedFooter *cached;
} CacheSlot;

static MemoryContext cache_context;
static HTAB *slots;
static dlist_head by_recency = DLIST_STATIC_INIT(by_recency); /* most recently used first */
static Size cached_bytes;
static Size private_bytes; /* in the encrypted footers that readers keep */

static void create_cache(void) {
    if (!cache_context)
        cache_context = AllocSetContextCreate(TopMemoryContext, "parquet_fdw footer cache",
                                              ALLOCSET_SMALL_SIZES);
    HASHCTL control = {
        .keysize = sizeof(uint64), .entrysize = sizeof(CacheSlot), .hcxt = cache_context};
    slots = hash_create("parquet_fdw footers by path", 64, &control,
                        HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

/* Takes a footer out of the cache. It is freed at once, or else when its last user lets go. */
static void evict(CachedFooter *cached) {
    if (cached->is_listed) {
        hash_search(slots, &cached->path_hash, HASH_REMOVE, NULL);
        dlist_delete(&cached->recency);
        cached_bytes -= cached->bytes;
        cached->is_listed = false;
    }
    if (cached->users == 0)
        MemoryContextDelete(cached->context);
}

static void shrink_to_limit(void) {
    while (cached_bytes > (Size)settings.footer_cache_kb * 1024)
        evict(dlist_tail_element(CachedFooter, recency, &by_recency));
}

static void let_go(void *argument) {
    CachedFooter *cached = argument;
    cached->users--;
    if (!cached->is_listed || cached->is_loading)
        evict(cached);
}

/* Pins the footer until the source's arena is released. */
static void use_for(CachedFooter *cached, Source *source) {
    cached->users++;
    arena_on_release(source->arena, let_go, cached);
}

/*
 * Parses a footer into a memory context of its own. That starts as a child of the source's, and so
 * is freed with the source, after an error too, unless the cache or a reader takes it over.
 */
static CachedFooter *parse(Source *source, Keyring *keyring, ColumnChoice choice,
                           uint64 path_hash) {
    MemoryContext context = AllocSetContextCreate(context_of(source->arena), "parquet_fdw footer",
                                                  ALLOCSET_SMALL_SIZES);
    CachedFooter *cached = MemoryContextAlloc(context, sizeof *cached);
    *cached = (CachedFooter){path_hash,
                             MemoryContextStrdup(context, source->name),
                             source->access_scope,
                             source->version,
                             source->change_stamp,
                             footer_read(source, keyring, choice, arena_of(context)),
                             context};
    return cached;
}

static void add_to_cache(CachedFooter *cached) {
    ((CacheSlot *)hash_search(slots, &cached->path_hash, HASH_ENTER, NULL))->cached = cached;
    MemoryContextSetParent(cached->context, cache_context);
    dlist_push_head(&by_recency, &cached->recency);
    cached->is_listed = true;
}

static uint64 hash_of_path(const char *path, uint64 access_scope) {
    return hash_word(hash_of_bytes(bytes_of_string(path)), access_scope);
}

static CachedFooter *find(uint64 path_hash) {
    const CacheSlot *slot = slots ? hash_search(slots, &path_hash, HASH_FIND, NULL) : NULL;
    return slot ? slot->cached : NULL;
}

/* Compares the path itself, because users choose paths and could make their hashes collide. */
static bool is_for(const CachedFooter *cached, const char *path, uint64 access_scope) {
    return cached->access_scope == access_scope && strcmp(cached->path, path) == 0 &&
           !cached->is_loading;
}

bool footer_cache_has(const char *path, uint64_t access_scope, uint64_t version) {
    const CachedFooter *cached =
        settings.footer_cache_kb > 0 ? find(hash_of_path(path, access_scope)) : NULL;
    return cached && is_for(cached, path, access_scope) &&
           (version == 0 || cached->version == version);
}

static bool is_current(const CachedFooter *cached, const Source *source) {
    return is_for(cached, source->name, source->access_scope) &&
           cached->version == source->version && cached->change_stamp == source->change_stamp;
}

static void reuse(CachedFooter *cached, Source *source, ColumnChoice choice) {
    use_for(cached, source);
    cached->is_loading = true;
    footer_load(cached->footer, source, choice);
    cached->is_loading = false;
    process_activity[ACTIVITY_FOOTER_CACHE_HITS]++;
}

static void let_go_of_private(void *cached) {
    private_bytes -= ((CachedFooter *)cached)->bytes;
    let_go(cached);
}

/*
 * Lets the reader keep an encrypted footer, if it has none yet and all such footers together stay
 * within the cache's size. The footer is never listed in the cache, so it is freed, with its keys,
 * when the reader and the sources that use it have ended.
 */
static void keep_for_reader(CachedFooter *cached, FooterReader *reader, Source *source) {
    cached->bytes = MemoryContextMemAllocated(cached->context, false);
    if (reader->private_footer ||
        private_bytes + cached->bytes > (Size)settings.footer_cache_kb * 1024)
        return;
    MemoryContextSetParent(cached->context, cache_context);
    use_for(cached, source);
    cached->users++;
    private_bytes += cached->bytes;
    arena_on_release(reader->arena, let_go_of_private, cached);
    reader->private_footer = cached;
}

Footer *footer_cache_get(FooterReader *reader, Source *source, ColumnChoice choice) {
    Keyring *keyring = reader->keyring;
    if (!slots)
        create_cache();
    shrink_to_limit();
    if (settings.footer_cache_kb == 0 || source->must_not_be_cached)
        return footer_read(source, keyring, choice, source->arena);

    CachedFooter *cached = reader->private_footer;
    if (cached && is_current(cached, source)) {
        reuse(cached, source, choice);
        return cached->footer;
    }

    uint64 path_hash = hash_of_path(source->name, source->access_scope);
    cached = find(path_hash);
    if (cached && !is_current(cached, source)) {
        evict(cached);
        cached = NULL;
    }

    if (cached) {
        footer_check_declared(cached->footer, keyring, source->name);
        dlist_move_head(&by_recency, &cached->recency);
        reuse(cached, source, choice);
    } else {
        cached = parse(source, keyring, choice, path_hash);
        if (cached->footer->encryption) {
            keep_for_reader(cached, reader, source);
            return cached->footer;
        }
        add_to_cache(cached);
        use_for(cached, source);
    }

    /* Measure on every use, since a footer grows when more of its columns are loaded. */
    Size bytes = MemoryContextMemAllocated(cached->context, false);
    cached_bytes += bytes - cached->bytes;
    cached->bytes = bytes;
    shrink_to_limit();
    return cached->footer;
}
