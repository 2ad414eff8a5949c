#include "pg/write/held_rows.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/tuplesort.h"

/* A row's key has its folder above so many bits, which count the rows. */
#define ROW_BITS 40

/* The key comes first, where the sort finds it quickest. */
struct HeldRows {
    Tuplesortstate *sort;
    TupleTableSlot *keyed, *sorted, *row;
    int64 count;
    bool is_sorted;
};

HeldRows *held_rows_create(TupleDesc descriptor) {
    TupleDesc keyed = CreateTemplateTupleDesc(descriptor->natts + 1);
    TupleDescInitEntry(keyed, 1, "key", INT8OID, -1, 0);
    for (int i = 1; i <= descriptor->natts; i++)
        TupleDescCopyEntry(keyed, (AttrNumber)(i + 1), descriptor, (AttrNumber)i);
    HeldRows *held = palloc(sizeof *held);
    *held = (HeldRows){tuplesort_begin_heap(keyed, 1, &(AttrNumber){1}, &(Oid){Int8LessOperator},
                                            &(Oid){InvalidOid}, &(bool){false}, work_mem, NULL,
                                            TUPLESORT_NONE),
                       MakeSingleTupleTableSlot(keyed, &TTSOpsVirtual),
                       MakeSingleTupleTableSlot(keyed, &TTSOpsMinimalTuple),
                       MakeSingleTupleTableSlot(descriptor, &TTSOpsVirtual)};
    return held;
}

static void copy_attributes(TupleTableSlot *to, int first_to, const TupleTableSlot *from,
                            int first_from, int count) {
    ExecClearTuple(to);
    memcpy(to->tts_values + first_to, from->tts_values + first_from, count * sizeof(Datum));
    memcpy(to->tts_isnull + first_to, from->tts_isnull + first_from, count);
    ExecStoreVirtualTuple(to);
}

void held_rows_add(HeldRows *held, const TupleTableSlot *row, int folder) {
    if (folder >> (63 - ROW_BITS))
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("cannot write more than %d partitions", 1 << (63 - ROW_BITS)));
    copy_attributes(held->keyed, 1, row, 0, held->row->tts_tupleDescriptor->natts);
    held->keyed->tts_values[0] = Int64GetDatum((int64)folder << ROW_BITS | held->count++);
    held->keyed->tts_isnull[0] = false;
    tuplesort_puttupleslot(held->sort, held->keyed);
}

const TupleTableSlot *held_rows_next(HeldRows *held, int *folder) {
    if (!held->is_sorted)
        tuplesort_performsort(held->sort);
    held->is_sorted = true;
    if (!tuplesort_gettupleslot(held->sort, true, false, held->sorted, NULL)) {
        tuplesort_end(held->sort);
        return NULL;
    }
    slot_getallattrs(held->sorted);
    copy_attributes(held->row, 0, held->sorted, 1, held->row->tts_tupleDescriptor->natts);
    *folder = (int)(DatumGetInt64(held->sorted->tts_values[0]) >> ROW_BITS);
    return held->row;
}
