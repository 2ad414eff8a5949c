/* Gives the engine PostgreSQL's rules for time zones. */
#ifndef FDW_TIME_ZONES_H
#define FDW_TIME_ZONES_H

#include "pg/host/compat.h"

#include "pgtime.h"

#include "engine/kernels/time_zone.h"

TimeZone time_zone_of(const pg_tz *rules);

/*
 * Looks a name up as AT TIME ZONE does. Returns NULL if it is unknown, or an abbreviation whose
 * offset has changed over the years, such as MSK.
 */
const pg_tz *time_zone_named(const char *name);

/* Returns NULL for an offset of a day or more. */
const pg_tz *time_zone_at_offset(int64 seconds_east);

#endif
