#include "engine/kernels/time_zone.h"

/*
 * The host may report a period as starting at the instant that it was asked about. So the search
 * starts this far back, and the cached period then serves earlier instants too.
 */
#define LOOK_BACK (400 * MICROS_PER_DAY)

/* A zone in the POSIX form may be nearly a week from UTC, in either direction. */
#define WIDEST_CHANGE (14 * MICROS_PER_DAY)

static bool period_holds(const ZonePeriod *period, int64_t instant) {
    return instant >= period->from && instant < period->until;
}

const ZonePeriod *zone_period_of(TimeZone *zone, int64_t instant) {
    ZonePeriod *periods = zone->remembered;
    if (period_holds(periods, instant))
        return periods;

    int slot = 1;
    while (slot < REMEMBERED_PERIODS - 1 && !period_holds(&periods[slot], instant))
        slot++;
    ZonePeriod found = periods[slot];
    for (int64_t from = instant - LOOK_BACK; !period_holds(&found, instant); from = found.until)
        if (!zone->period_from(zone, from, &found) || found.until <= from)
            return NULL;
    memmove(periods + 1, periods, (size_t)slot * sizeof *periods);
    periods[0] = found;
    return periods;
}

bool zone_to_local(TimeZone *zone, int64_t instant, int64_t *local) {
    const ZonePeriod *period = micros_in_range(instant) ? zone_period_of(zone, instant) : NULL;
    *local = instant + (period ? period->offset : 0);
    return period && micros_in_range(*local);
}

bool zone_to_instant(TimeZone *zone, int64_t local, int64_t *instant) {
    const ZonePeriod *period =
        micros_in_range(local) ? zone_period_of(zone, local - MICROS_PER_DAY) : NULL;
    *instant = local;
    if (!period)
        return false;
    int64_t change = period->until;
    *instant -= period->offset;
    if (change < END_MICROS && local > change - WIDEST_CHANGE) {
        if (!(period = zone_period_of(zone, change)))
            return false;
        if (local - period->offset >= change)
            *instant = local - period->offset;
    }
    return micros_in_range(*instant);
}

bool zone_offsets_near(TimeZone *zone, int64_t time, int64_t *lowest, int64_t *highest) {
    *lowest = INT64_MAX;
    *highest = INT64_MIN;
    if (time < FIRST_MICROS + WIDEST_CHANGE || time >= END_MICROS - WIDEST_CHANGE)
        return false;
    for (int64_t at = time - WIDEST_CHANGE; at <= time + WIDEST_CHANGE;) {
        const ZonePeriod *period = zone_period_of(zone, at);
        if (!period)
            return false;
        *lowest = LESSER(*lowest, period->offset);
        *highest = GREATER(*highest, period->offset);
        at = period->until;
    }
    return true;
}
