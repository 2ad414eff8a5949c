/*
 * Calendar arithmetic for the core. As in PostgreSQL, a date is a number of days and a timestamp a
 * number of microseconds since 2000-01-01, and both have PostgreSQL's limits.
 */
#ifndef BASE_CALENDAR_H
#define BASE_CALENDAR_H

#include "base/bytes.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define MICROS_PER_DAY (24 * MICROS_PER_HOUR)

#define DAYS_FROM_1970_TO_2000 INT64_C(10957)
#define MICROS_FROM_1970_TO_2000 (DAYS_FROM_1970_TO_2000 * MICROS_PER_DAY)
#define JULIAN_DAY_OF_2000 INT64_C(2451545)

/* Finite values lie in [FIRST, END). The extremes of the storage type mean infinity. */
#define FIRST_DAY (-JULIAN_DAY_OF_2000)
#define END_DAY (INT64_C(2147483494) - JULIAN_DAY_OF_2000)
#define END_TIMESTAMP_DAY (INT64_C(109203528) - JULIAN_DAY_OF_2000)
#define FIRST_MICROS (FIRST_DAY * MICROS_PER_DAY)
#define END_MICROS (END_TIMESTAMP_DAY * MICROS_PER_DAY)

/* A date in the proleptic Gregorian calendar. Year 0 is 1 BC. */
typedef struct CivilDate {
    int64_t year;
    int month;
    int day;
} CivilDate;

CivilDate calendar_date_of(int64_t days);
int64_t calendar_days_of(CivilDate date);

int calendar_days_in_month(CivilDate date);
/* Returns whether the year has this month, and the month this day. */
bool calendar_has_date(CivilDate date);

/*
 * Finds the year, month and day that `days` has in the Julian calendar, and returns the day that
 * has those same numbers in the Gregorian calendar.
 */
int64_t calendar_relabel_julian(int64_t days);

/* Divides, rounding toward minus infinity. `divisor` must be positive. */
ALWAYS_INLINE int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

ALWAYS_INLINE int64_t floor_modulo(int64_t value, int64_t divisor) {
    int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

static inline bool micros_in_range(int64_t micros) {
    return micros >= FIRST_MICROS && micros < END_MICROS;
}
static inline bool micros_infinite(int64_t micros) {
    return micros == INT64_MIN || micros == INT64_MAX;
}
static inline bool days_infinite(int64_t days) {
    return days == INT32_MIN || days == INT32_MAX;
}

#endif
