/* The table of PostgreSQL's built-in functions that have kernels. */
#ifndef FDW_FUNCTION_TABLE_H
#define FDW_FUNCTION_TABLE_H

#include "pg/expr/translator.h"

bool function_is_in_table(Oid function);

/* The function must be in the table. Returns NULL if its kernel does not suit this call. */
BatchExpr *translate_by_table(Translator *translator, SqlCall call);

#endif
