/* Chooses the kernel that writes a type's values as text, or that reads them from it. */
#ifndef ENGINE_TEXT_FORMS_H
#define ENGINE_TEXT_FORMS_H

#include "engine/functions/function.h"
#include "engine/kernels/time_zone.h"

/* The text is what JSON has for the value, without quotes. The kernel is NULL if there is none. */
Function writer_of(ValueType type);

/* It reads as the type's input function does. `type` must have no modifier. */
Function reader_of(ValueType type, TimeZone *zone);

#endif
