/* Writes a value of a file for an error's message, even one that no SQL type can hold. */
#ifndef FDW_SHOWN_VALUE_H
#define FDW_SHOWN_VALUE_H

#include "pg/values/datum.h"

/* `stored` is the value before its conversion. A long one is cut short. */
char *shown_value(const Conversion *conversion, Scalar stored);

#endif
