#include "pg/expr/batch_layout.h"

#include "executor/executor.h"
#include "pgtime.h"

#include "pg/values/types.h"

/* Tells the engine a zone's offset from UTC at `instant`, and until when that offset holds. */
static bool find_zone_period(const TimeZone *zone, int64_t instant, ZonePeriod *period) {
    const int64 shift = MICROS_FROM_1970_TO_2000 / MICROS_PER_SECOND;
    pg_time_t seconds = floor_divide(instant, MICROS_PER_SECOND) + shift, change;
    long offset, next_offset;
    int is_summer, next_is_summer;
    int found = pg_next_dst_boundary(&seconds, &offset, &is_summer, &change, &next_offset,
                                     &next_is_summer, zone->rules);
    if (found < 0)
        return false;
    bool changes = found && change - shift < END_MICROS / MICROS_PER_SECOND;
    *period =
        (ZonePeriod){zone->is_fixed ? INT64_MIN : instant,
                     changes && !zone->is_fixed ? (change - shift) * MICROS_PER_SECOND : INT64_MAX,
                     offset * MICROS_PER_SECOND};
    return true;
}

static TimeZone zone_of_session(void) {
    long offset;
    return (TimeZone){find_zone_period, session_timezone,
                      pg_get_timezone_offset(session_timezone, &offset)};
}

bool batch_layout_follow_time_zone(BatchLayout *layout) {
    if (layout->zone.rules == session_timezone)
        return false;
    layout->zone = zone_of_session();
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
                          .zone = zone_of_session(),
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
