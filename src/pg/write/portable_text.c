#include "pg/write/portable_text.h"

#include "miscadmin.h"
#include "utils/bytea.h"
#include "utils/float.h"
#include "utils/lsyscache.h"

FmgrInfo output_function_of(Oid type) {
    Oid function;
    FmgrInfo output;
    getTypeOutputInfo(type, &function, &(bool){false});
    fmgr_info(function, &output);
    return output;
}

/*
 * The settings must not change for the query that gives the values, and cannot be set at all while
 * it has workers. So their variables are changed for just this call.
 */
char *portable_text(FmgrInfo *output, Datum value) {
    const int dates = DateStyle, intervals = IntervalStyle, digits = extra_float_digits,
              bytes = bytea_output;
    char *volatile text = NULL;
    PG_TRY();
    {
        DateStyle = USE_ISO_DATES;
        IntervalStyle = INTSTYLE_ISO_8601;
        extra_float_digits = 1;
        bytea_output = BYTEA_OUTPUT_HEX;
        text = OutputFunctionCall(output, value);
    }
    PG_FINALLY();
    {
        DateStyle = dates;
        IntervalStyle = intervals;
        extra_float_digits = digits;
        bytea_output = bytes;
    }
    PG_END_TRY();
    return text;
}
