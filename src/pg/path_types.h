#ifndef FDW_PATH_TYPES_H
#define FDW_PATH_TYPES_H

#include "pg/types.h"

/* The type that a directory's value looks like. Invalid for a NULL or an empty value, which fit
 * any. */
SqlType type_of_path_value(Bytes text);

#endif
