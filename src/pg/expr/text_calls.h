/*
 * Translates calls on text. Kernels count characters as UTF-8 has them, so in a database with
 * another encoding these return NULL, as they do under a collation that kernels cannot follow.
 */
#ifndef FDW_TEXT_CALLS_H
#define FDW_TEXT_CALLS_H

#include "pg/expr/translator.h"

/* These three apply the call's own kernel. */
BatchExpr *translate_text_call(Translator *translator, const SqlCall *call);
BatchExpr *translate_text_search(Translator *translator, const SqlCall *call);
/* For left() and substr(), which keep the order of text where they give its start. */
BatchExpr *translate_text_part(Translator *translator, const SqlCall *call);

BatchExpr *translate_concat(Translator *translator, const SqlCall *call);
BatchExpr *translate_change_of_case(Translator *translator, const SqlCall *call);

/* Applies lower(), or with `makes_upper` upper(), to text that is already translated. */
BatchExpr *with_case_changed(Translator *translator, BatchExpr *text, bool makes_upper,
                             Oid collation);

/* Translates a cast that goes through text, from text or to it. */
BatchExpr *translate_text_cast(Translator *translator, const CoerceViaIO *cast);

#endif
