/* Gives a value's text in a form that any session reads back as the same value. */
#ifndef FDW_PORTABLE_TEXT_H
#define FDW_PORTABLE_TEXT_H

#include "pg/host/compat.h"

/* Looks up the type's output function, in the current memory context. */
FmgrInfo output_function_of(Oid type);

/* The text is in the database's encoding. Dates and intervals follow ISO 8601. */
char *portable_text(FmgrInfo *output, Datum value);

#endif
