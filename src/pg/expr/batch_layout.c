#include "pg/expr/batch_layout.h"

#include "executor/executor.h"

#include "pg/values/time_zones.h"
#include "pg/values/types.h"

/* Each has readers and buffers of its own. Further fields are computed by PostgreSQL. */
#define MOST_FIELD_COLUMNS 512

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

int batch_layout_find_field(BatchLayout *layout, const FieldColumn *field) {
    ListCell *cell;
    foreach (cell, layout->fields) {
        const FieldColumn *known = lfirst(cell);
        if (known->reading == field->reading && known->type.id == field->type.id &&
            known->type.typmod == field->type.typmod &&
            field_paths_equal(&known->path, &field->path))
            return known->column;
    }
    if (!layout->takes_new_fields || list_length(layout->fields) == MOST_FIELD_COLUMNS)
        return ABSENT;
    FieldColumn *added = palloc(sizeof *added);
    *added = *field;
    added->column = layout->column_count++;
    layout->fields = lappend(layout->fields, added);
    layout->types = repalloc(layout->types, layout->column_count * sizeof(ValueType));
    layout->types[added->column] = value_type_of(field->type);
    layout->types[added->column].is_list = field_path_has_step_to_all(&field->path);
    return added->column;
}
