/*
 * Converts between instants (timestamptz) and local clock times (timestamp). The host supplies the
 * zone's rules, as periods in which the offset from UTC does not change, and the latest periods are
 * cached.
 */
#ifndef ENGINE_TIME_ZONE_H
#define ENGINE_TIME_ZONE_H

#include "base/calendar.h"

/* From the instant `from` until `until`, clocks are `offset` ahead of UTC. All are microseconds. */
typedef struct ZonePeriod {
    int64_t from, until, offset;
} ZonePeriod;

#define REMEMBERED_PERIODS 16

typedef struct TimeZone {
    /*
     * Finds the period that holds `instant`, though it may report `instant` as its start. Returns
     * false when the rules do not reach that far.
     */
    bool (*period_from)(const struct TimeZone *zone, int64_t instant, ZonePeriod *period);
    const void *rules;
    bool is_fixed;                             /* the offset never changes */
    ZonePeriod remembered[REMEMBERED_PERIODS]; /* the most recently used first */
} TimeZone;

/*
 * Returns the period that holds `instant`, or NULL if the rules do not reach it. The period is
 * valid until the next call.
 */
const ZonePeriod *zone_period_of(TimeZone *zone, int64_t instant);

/* Returns false for a value that is infinite or out of range, or that the rules do not reach. */
bool zone_to_local(TimeZone *zone, int64_t instant, int64_t *local);

/*
 * Does the reverse. As in PostgreSQL, a clock time that occurs twice means the later instant, and
 * one that is skipped is read with the offset before the change.
 */
bool zone_to_instant(TimeZone *zone, int64_t local, int64_t *instant);

/*
 * Finds the lowest and the highest offset that can apply to an instant or a clock time near `time`.
 * Further away, no offset can make up for the distance.
 */
bool zone_offsets_near(TimeZone *zone, int64_t time, int64_t *lowest, int64_t *highest);

#endif
