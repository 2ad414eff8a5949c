#include "pg/expr/batch_layout.h"

#include "executor/executor.h"

#include "pg/values/time_zones.h"
#include "pg/values/types.h"

bool batch_layout_follow_time_zone(BatchLayout *layout) {
    if (layout->zone.rules == session_timezone)
        return false;
    layout->zone = time_zone_of(session_timezone);
    return true;
}

BatchLayout batch_layout_of(TupleDesc descriptor, List *attributes, EState *estate) {
    int count = list_length(attributes);
    BatchLayout layout = {.descriptor = descriptor,
                          .column_count = count,
                          .output_count = count,
                          .attributes = palloc(count * sizeof(AttrNumber)),
                          .types = palloc(count * sizeof(ValueType)),
                          .column_of_attribute = palloc(descriptor->natts * sizeof(int)),
                          .zone = time_zone_of(session_timezone),
                          .evaluation =
                              estate ? CreateExprContext(estate) : CreateStandaloneExprContext(),
                          .row = MakeSingleTupleTableSlot(descriptor, &TTSOpsVirtual)};
    layout.evaluation->ecxt_scantuple = layout.evaluation->ecxt_outertuple =
        ExecStoreAllNullTuple(layout.row);

    for (int i = 0; i < descriptor->natts; i++)
        layout.column_of_attribute[i] = ABSENT;
    for (int i = 0; i < count; i++) {
        layout.attributes[i] = (AttrNumber)list_nth_int(attributes, i);
        layout.column_of_attribute[layout.attributes[i] - 1] = i;
        Form_pg_attribute attribute = batch_layout_attribute(&layout, i);
        layout.types[i] =
            value_type_of(sql_type_base((SqlType){attribute->atttypid, attribute->atttypmod}));
    }
    return layout;
}

BatchLayout batch_layout_of_first(TupleDesc descriptor, int count, EState *estate) {
    List *attributes = NIL;
    for (int attribute = 1; attribute <= count; attribute++)
        attributes = lappend_int(attributes, attribute);
    return batch_layout_of(descriptor, attributes, estate);
}
