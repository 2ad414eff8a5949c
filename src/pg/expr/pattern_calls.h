/* Translates the calls that match text with a constant pattern. Each may return NULL. */
#ifndef FDW_PATTERN_CALLS_H
#define FDW_PATTERN_CALLS_H

#include "pg/expr/translator.h"

/* LIKE, ILIKE and their negations. */
BatchExpr *translate_like(Translator *translator, const SqlCall *call);
BatchExpr *translate_starts_with(Translator *translator, const SqlCall *call);

/*
 * For ~ and !~. The matching stays PostgreSQL's, but a kernel first rules out the rows that lack
 * some text which every match must have.
 */
BatchExpr *translate_regular_expression(Translator *translator, const SqlCall *call);

#endif
