/*
 * These FunctionKernels compute on dates and timestamps. None knows of time zones: translation puts
 * casts around those that need a clock time. Infinite values are deferred.
 */
#ifndef ENGINE_TIME_FUNCTIONS_H
#define ENGINE_TIME_FUNCTIONS_H

#include "engine/functions/function.h"

/* Adds a number of months to a timestamp. A day that the new month lacks becomes its last. */
void time_add_months(KernelOutput *output, const Call *call);

/* Takes a timestamp, a positive stride in microseconds, and an origin, as date_bin() does. */
void time_bin(KernelOutput *output, const Call *call);

/* Gives the seconds since 1970, as a float8 or as a wide decimal of scale 6. */
void time_as_epoch(KernelOutput *output, const Call *call);

void time_of_epoch(KernelOutput *output, const Call *call);  /* to_timestamp(float8) */
void time_of_day(KernelOutput *output, const Call *call);    /* timestamp::time */
void date_of_fields(KernelOutput *output, const Call *call); /* make_date(year, month, day) */

#endif
