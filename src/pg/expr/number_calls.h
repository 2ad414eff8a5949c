/*
 * Translates calls on numbers whose result's precision depends on the arguments. Each function
 * returns NULL when there is no kernel for them.
 */
#ifndef FDW_NUMBER_CALLS_H
#define FDW_NUMBER_CALLS_H

#include "pg/expr/translator.h"

BatchExpr *translate_floor(Translator *translator, const SqlCall *call);
BatchExpr *translate_ceiling(Translator *translator, const SqlCall *call);
BatchExpr *translate_round(Translator *translator, const SqlCall *call);
BatchExpr *translate_truncate(Translator *translator, const SqlCall *call);
BatchExpr *translate_magnitude(Translator *translator, const SqlCall *call);
BatchExpr *translate_sign(Translator *translator, const SqlCall *call);
BatchExpr *translate_product(Translator *translator, const SqlCall *call);
BatchExpr *translate_quotient(Translator *translator, const SqlCall *call);
BatchExpr *translate_whole_quotient(Translator *translator, const SqlCall *call);
BatchExpr *translate_remainder(Translator *translator, const SqlCall *call);
BatchExpr *translate_bucket(Translator *translator, const SqlCall *call);

#endif
