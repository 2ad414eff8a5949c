#include "pg/values/time_zones.h"

#include "parser/scansup.h"
#include "utils/datetime.h"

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

TimeZone time_zone_of(const pg_tz *rules) {
    long offset;
    return (TimeZone){find_zone_period, rules, pg_get_timezone_offset(rules, &offset)};
}

const pg_tz *time_zone_at_offset(int64 seconds_east) {
    return seconds_east > -SECS_PER_DAY && seconds_east < SECS_PER_DAY
               ? pg_tzset_offset((long)-seconds_east)
               : NULL;
}

const pg_tz *time_zone_named(const char *name) {
    int kind = UNKNOWN_FIELD, offset;
    pg_tz *rules;
    if (strlen(name) > TZ_STRLEN_MAX)
        return NULL;
    decode_zone_abbreviation(downcase_truncate_identifier(name, (int)strlen(name), false), &kind,
                             &offset, &rules);
    if (kind == TZ || kind == DTZ)
        return time_zone_at_offset(offset);
    return kind == DYNTZ ? NULL : pg_tzset(name);
}
