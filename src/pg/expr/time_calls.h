/*
 * Translates calls on dates, timestamps and intervals. Units, zones and formats must be constants.
 * Each function returns NULL when there is no kernel.
 */
#ifndef FDW_TIME_CALLS_H
#define FDW_TIME_CALLS_H

#include "pg/expr/translator.h"

BatchExpr *translate_date_trunc(Translator *translator, const SqlCall *call);
BatchExpr *translate_extract(Translator *translator, const SqlCall *call); /* also date_part() */
BatchExpr *translate_at_time_zone(Translator *translator, const SqlCall *call);
BatchExpr *translate_date_bin(Translator *translator, const SqlCall *call);
BatchExpr *translate_later_time(Translator *translator, const SqlCall *call);   /* t + interval */
BatchExpr *translate_earlier_time(Translator *translator, const SqlCall *call); /* t - interval */
BatchExpr *translate_time_of_day(Translator *translator, const SqlCall *call);
BatchExpr *translate_to_char(Translator *translator, const SqlCall *call);

#endif
