/*
 * These kernels compute date_trunc() and extract() on timestamps. extract() takes clock times, and
 * defers infinite ones.
 */
#ifndef ENGINE_DATE_FIELDS_H
#define ENGINE_DATE_FIELDS_H

#include "engine/kernels/time_zone.h"
#include "engine/kernels/type.h"

typedef enum DateField {
    DATE_SECOND,
    DATE_MINUTE,
    DATE_HOUR,
    DATE_DAY,
    DATE_WEEK,
    DATE_MONTH,
    DATE_QUARTER,
    DATE_YEAR,
    /* Only extract() has these. */
    DATE_DAY_OF_WEEK,
    DATE_ISO_DAY_OF_WEEK,
    DATE_DAY_OF_YEAR,
    DATE_ISO_YEAR
} DateField;

/* With a `zone`, the values are instants, and are truncated by that zone's clocks. */
Vector date_truncate(DateField field, TimeZone *zone, const Vector *input, uint32_t count,
                     Scratch *scratch);

/* `field` must be DATE_DAY or a later one. */
int64_t date_field_of_day(DateField field, int64_t day);

/* Seconds are returned in microseconds, which makes them decimals of scale 6. */
Vector date_extract(DateField field, const Vector *input, uint32_t count, Scratch *scratch);

#endif
