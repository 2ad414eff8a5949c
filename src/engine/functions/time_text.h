/*
 * These FunctionKernels turn dates and timestamps into text and back. They handle the years 1 to
 * 9999, and defer all others.
 */
#ifndef ENGINE_TIME_TEXT_H
#define ENGINE_TIME_TEXT_H

#include "engine/functions/function.h"
#include "engine/kernels/time_zone.h"

typedef struct TimeFormat TimeFormat;

/*
 * Parses the format of to_char(). Returns NULL if it has a pattern that is not one of the common.
 */
TimeFormat *time_format_parse(Bytes text, Scratch *memory);

/* Returns whether a later clock time never gives text with lower bytes. */
bool time_format_keeps_order(const TimeFormat *format);

/* Formats a clock time by the TimeFormat in `setting`. */
void time_format(KernelOutput *output, const Call *call);

/* Writes a date or a clock time as JSON has it. For a date, that is also the ISO style's output. */
void time_as_iso_text(KernelOutput *output, const Call *call);

/*
 * Reads ISO 8601 text as the call's type, and defers any other form. `setting` is the TimeZone for
 * an instant whose text states no offset.
 */
void time_of_iso_text(KernelOutput *output, const Call *call);

#endif
