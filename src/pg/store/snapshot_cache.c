#include "pg/store/snapshot_cache.h"

#include "lib/ilist.h"
#include "utils/memutils.h"

#include "pg/host/host.h"
#include "pg/host/settings.h"

typedef struct KeptSnapshot {
    dlist_node link;
    MemoryContext context;
    TableSnapshot *snapshot;
    const char *key, *path;
    uint64 signature;
    bool is_cached; /* otherwise only its holds keep it */
    dlist_head holds;
} KeptSnapshot;

/* It lives in its holder. */
typedef struct Hold {
    dlist_node link;
    MemoryContext holder;
    KeptSnapshot *kept;
    MemoryContextCallback on_reset;
} Hold;

/* The most recently used comes first. */
static dlist_head snapshots = DLIST_STATIC_INIT(snapshots);

static void delete_if_unwanted(KeptSnapshot *kept) {
    if (kept->is_cached || !dlist_is_empty(&kept->holds))
        return;
    dlist_delete(&kept->link);
    MemoryContextDelete(kept->context);
}

static void release(void *argument) {
    Hold *hold = argument;
    dlist_delete(&hold->link);
    delete_if_unwanted(hold->kept);
}

static bool is_held_by(KeptSnapshot *kept, MemoryContext holder) {
    dlist_iter each;
    dlist_foreach (each, &kept->holds)
        if (dlist_container(Hold, link, each.cur)->holder == holder)
            return true;
    return false;
}

void snapshot_hold(const TableSnapshot *snapshot, MemoryContext holder) {
    KeptSnapshot *kept = snapshot->host_part;
    if (is_held_by(kept, holder))
        return;
    Hold *hold = MemoryContextAlloc(holder, sizeof *hold);
    *hold = (Hold){.holder = holder, kept, {release, hold}};
    MemoryContextRegisterResetCallback(holder, &hold->on_reset);
    dlist_push_head(&kept->holds, &hold->link);
}

TableSnapshot *snapshot_held_by(MemoryContext holder, const char *key) {
    dlist_iter each;
    dlist_foreach (each, &snapshots) {
        KeptSnapshot *kept = dlist_container(KeptSnapshot, link, each.cur);
        if (strcmp(kept->key, key) == 0 && is_held_by(kept, holder))
            return kept->snapshot;
    }
    return NULL;
}

/* Drops what exceeds the limit, and the other versions of the table that was just asked for. */
static void trim(const KeptSnapshot *newest) {
    dlist_mutable_iter each;
    int64 room = (int64)settings.snapshot_cache_kb * 1024;
    dlist_foreach_modify(each, &snapshots) {
        KeptSnapshot *kept = dlist_container(KeptSnapshot, link, each.cur);
        int64 size = (int64)MemoryContextMemAllocated(kept->context, true);
        kept->is_cached &= size <= room && (kept == newest || strcmp(kept->key, newest->key) != 0);
        room -= kept->is_cached ? size : 0;
        delete_if_unwanted(kept);
    }
}

static KeptSnapshot *find_cached(const char *key, uint64 signature) {
    dlist_iter each;
    dlist_foreach (each, &snapshots) {
        KeptSnapshot *kept = dlist_container(KeptSnapshot, link, each.cur);
        if (kept->is_cached && kept->signature == signature && strcmp(kept->key, key) == 0)
            return kept;
    }
    return NULL;
}

/* Until the snapshot is complete, its memory is below the caller's, so that an error frees it. */
static KeptSnapshot *read_snapshot(const TableRequest *request, Located located, const char *key) {
    MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw snapshot",
                                                  ALLOCSET_START_SMALL_SIZES);
    KeptSnapshot *kept = MemoryContextAlloc(context, sizeof *kept);
    *kept = (KeptSnapshot){
        .context = context,
        snapshot_create(&request->format->snapshot_methods, arena_of(context)),
        MemoryContextStrdup(context, key),
        MemoryContextStrdup(context, request->named.count ? *request->named.paths : ""),
        located.signature,
        true};
    dlist_init(&kept->holds);
    request->format->read(request, located, kept->snapshot);
    kept->snapshot->host_part = kept;
    MemoryContextSetParent(context, CacheMemoryContext);
    dlist_push_head(&snapshots, &kept->link);
    return kept;
}

TableSnapshot *snapshot_cache_get(const TableRequest *request, const char *key,
                                  MemoryContext holder) {
    Scratch memory = scratch_in(arena_create(arena_of(CurrentMemoryContext), "parquet_fdw log"));
    TableRequest own = *request;
    own.memory = &memory;
    Located located = own.format->locate(&own);
    KeptSnapshot *kept = find_cached(key, located.signature);
    if (!kept)
        kept = read_snapshot(&own, located, key);
    arena_destroy(memory.arena);
    dlist_move_head(&snapshots, &kept->link);
    snapshot_hold(kept->snapshot, holder);
    trim(kept);
    return kept->snapshot;
}

FormatName snapshot_cache_format_at(const char *path) {
    dlist_iter each;
    dlist_foreach (each, &snapshots) {
        const KeptSnapshot *kept = dlist_container(KeptSnapshot, link, each.cur);
        if (strcmp(kept->path, path) == 0)
            return format_of_snapshot(kept->snapshot);
    }
    return FORMAT_AUTO;
}
