#include "pg/archive/heap_changes.h"

#include "access/heapam.h"
#include "access/visibilitymap.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"

static bool page_has_changed(Relation heap, BlockNumber block, Snapshot before, Snapshot now,
                             BufferAccessStrategy strategy) {
    Buffer buffer = ReadBufferExtended(heap, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    Page page = BufferGetPage(buffer);
    bool has_changed = false;
    OffsetNumber last = PageGetMaxOffsetNumber(page);
    for (OffsetNumber i = FirstOffsetNumber; i <= last; i++) {
        ItemId item = PageGetItemId(page, i);
        if (!ItemIdIsNormal(item))
            continue;
        HeapTupleData row = {ItemIdGetLength(item), .t_tableOid = RelationGetRelid(heap),
                             .t_data = (HeapTupleHeader)PageGetItem(page, item)};
        ItemPointerSet(&row.t_self, block, i);
        has_changed |= HeapTupleSatisfiesVisibility(&row, before, buffer) !=
                       HeapTupleSatisfiesVisibility(&row, now, buffer);
    }
    UnlockReleaseBuffer(buffer);
    return has_changed;
}

/* No page can lose a row or be marked while the older snapshot would see it differently. */
bool heap_has_changed_since(Oid relation, Snapshot before) {
    Relation heap = table_open(relation, NoLock);
    Snapshot now = RegisterSnapshot(GetLatestSnapshot());
    BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
    Buffer map = InvalidBuffer;
    BlockNumber count = RelationGetNumberOfBlocks(heap);
    bool has_changed = false;
    for (BlockNumber block = 0; block < count && !has_changed; block++) {
        CHECK_FOR_INTERRUPTS();
        has_changed = !VM_ALL_VISIBLE(heap, block, &map) &&
                      page_has_changed(heap, block, before, now, strategy);
    }
    if (BufferIsValid(map))
        ReleaseBuffer(map);
    UnregisterSnapshot(now);
    table_close(heap, NoLock);
    return has_changed;
}
