#include "pg/expr/function_table.h"

#include "utils/fmgroids.h"

#include "engine/functions/exact_functions.h"
#include "engine/functions/float_functions.h"
#include "engine/functions/number_text.h"
#include "engine/functions/text_building.h"
#include "engine/functions/text_parts.h"
#include "engine/functions/text_search.h"
#include "engine/functions/time_functions.h"
#include "pg/expr/number_calls.h"
#include "pg/expr/pattern_calls.h"
#include "pg/expr/text_calls.h"
#include "pg/expr/time_calls.h"

typedef struct Entry {
    Oid function;
    FunctionKernel kernel;
    unsigned traits;
    /* This is set where a call needs more than translate_plain_call(). */
    BatchExpr *(*translate)(Translator *translator, const SqlCall *call);
} Entry;

/* A SQL operator is found by the function behind it. */
static const Entry TABLE[] = {
    /* Floats */
    {F_FLOOR_FLOAT8, float_floor, IS_MONOTONIC},
    {F_CEIL_FLOAT8, float_ceiling, IS_MONOTONIC},
    {F_CEILING_FLOAT8, float_ceiling, IS_MONOTONIC},
    {F_ROUND_FLOAT8, float_round, IS_MONOTONIC},
    {F_TRUNC_FLOAT8, float_truncate, IS_MONOTONIC},
    {F_ABS_FLOAT4, float_magnitude},
    {F_ABS_FLOAT8, float_magnitude},
    {F_SIGN_FLOAT8, float_sign},
    {F_SQRT_FLOAT8, float_square_root},
    {F_DSQRT, float_square_root},
    {F_LN_FLOAT8, float_ln, IS_COSTLY},
    {F_LOG_FLOAT8, float_log10, IS_COSTLY},
    {F_LOG10_FLOAT8, float_log10, IS_COSTLY},
    {F_EXP_FLOAT8, float_exp, IS_COSTLY},
    {F_POWER_FLOAT8_FLOAT8, float_power, IS_COSTLY},
    {F_POW_FLOAT8_FLOAT8, float_power, IS_COSTLY},
    {F_DPOW, float_power, IS_COSTLY},
    {F_WIDTH_BUCKET_FLOAT8_FLOAT8_FLOAT8_INT4, float_bucket, IS_MONOTONIC},
    {F_NUMERIC_FLOAT4, float_as_decimal, IS_COSTLY},
    {F_NUMERIC_FLOAT8, float_as_decimal, IS_COSTLY},

    /* Integers */
    {F_ABS_INT2, exact_magnitude},
    {F_ABS_INT4, exact_magnitude},
    {F_ABS_INT8, exact_magnitude},
    {F_MOD_INT2_INT2, .translate = translate_remainder},
    {F_MOD_INT4_INT4, .translate = translate_remainder},
    {F_MOD_INT8_INT8, .translate = translate_remainder},
    {F_INT2AND, bits_and},
    {F_INT4AND, bits_and},
    {F_INT8AND, bits_and},
    {F_INT2OR, bits_or},
    {F_INT4OR, bits_or},
    {F_INT8OR, bits_or},
    {F_INT2XOR, bits_xor},
    {F_INT4XOR, bits_xor},
    {F_INT8XOR, bits_xor},
    {F_INT4SHR, bits_shift_right, IS_MONOTONIC},
    {F_INT8SHR, bits_shift_right, IS_MONOTONIC},

    /* Numerics */
    {F_FLOOR_NUMERIC, .translate = translate_floor},
    {F_CEIL_NUMERIC, .translate = translate_ceiling},
    {F_CEILING_NUMERIC, .translate = translate_ceiling},
    {F_ROUND_NUMERIC_INT4, .translate = translate_round},
    {F_TRUNC_NUMERIC_INT4, .translate = translate_truncate},
    {F_ABS_NUMERIC, .translate = translate_magnitude},
    {F_SIGN_NUMERIC, .translate = translate_sign},
    {F_NUMERIC_MUL, .translate = translate_product},
    {F_NUMERIC_DIV, .translate = translate_quotient},
    {F_DIV, .translate = translate_whole_quotient},
    {F_NUMERIC_MOD, .translate = translate_remainder},
    {F_MOD_NUMERIC_NUMERIC, .translate = translate_remainder},
    {F_WIDTH_BUCKET_NUMERIC_NUMERIC_NUMERIC_INT4, .translate = translate_bucket},

    /* Dates and times */
    {F_DATE_TRUNC_TEXT_TIMESTAMP, .translate = translate_date_trunc},
    {F_DATE_TRUNC_TEXT_TIMESTAMPTZ, .translate = translate_date_trunc},
    {F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT, .translate = translate_date_trunc},
    {F_EXTRACT_TEXT_DATE, .translate = translate_extract},
    {F_EXTRACT_TEXT_TIMESTAMP, .translate = translate_extract},
    {F_EXTRACT_TEXT_TIMESTAMPTZ, .translate = translate_extract},
    {F_EXTRACT_TEXT_INTERVAL, .translate = translate_extract},
    {F_DATE_PART_TEXT_TIMESTAMP, .translate = translate_extract},
    {F_DATE_PART_TEXT_TIMESTAMPTZ, .translate = translate_extract},
    {F_DATE_PART_TEXT_INTERVAL, .translate = translate_extract},
    {F_TIMEZONE_TEXT_TIMESTAMP, .translate = translate_at_time_zone},
    {F_TIMEZONE_TEXT_TIMESTAMPTZ, .translate = translate_at_time_zone},
    {F_TIMEZONE_INTERVAL_TIMESTAMP, .translate = translate_at_time_zone},
    {F_TIMEZONE_INTERVAL_TIMESTAMPTZ, .translate = translate_at_time_zone},
    {F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, .translate = translate_date_bin},
    {F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, .translate = translate_date_bin},
    {F_TIMESTAMP_PL_INTERVAL, .translate = translate_later_time},
    {F_TIMESTAMPTZ_PL_INTERVAL, .translate = translate_later_time},
    {F_DATE_PL_INTERVAL, .translate = translate_later_time},
    {F_TIMESTAMP_MI_INTERVAL, .translate = translate_earlier_time},
    {F_TIMESTAMPTZ_MI_INTERVAL, .translate = translate_earlier_time},
    {F_DATE_MI_INTERVAL, .translate = translate_earlier_time},
    {F_TIME_TIMESTAMP, .translate = translate_time_of_day},
    {F_TIME_TIMESTAMPTZ, .translate = translate_time_of_day},
    {F_TO_CHAR_TIMESTAMP_TEXT, .translate = translate_to_char},
    {F_TO_CHAR_TIMESTAMPTZ_TEXT, .translate = translate_to_char},
    {F_TO_TIMESTAMP_FLOAT8, time_of_epoch, IS_MONOTONIC},
    {F_MAKE_DATE, date_of_fields},

    /* Text */
    {F_LENGTH_TEXT, text_lengths, 0, translate_text_call},
    {F_CHAR_LENGTH_TEXT, text_lengths, 0, translate_text_call},
    {F_CHARACTER_LENGTH_TEXT, text_lengths, 0, translate_text_call},
    {F_OCTET_LENGTH_TEXT, text_sizes, 0, translate_text_call},
    {F_LEFT, text_starts, CUTS_TEXT, translate_text_part},
    {F_RIGHT, text_ends, CUTS_TEXT, translate_text_call},
    {F_SUBSTR_TEXT_INT4, text_middles, CUTS_TEXT, translate_text_part},
    {F_SUBSTRING_TEXT_INT4, text_middles, CUTS_TEXT, translate_text_part},
    {F_SUBSTR_TEXT_INT4_INT4, text_middles, CUTS_TEXT, translate_text_part},
    {F_SUBSTRING_TEXT_INT4_INT4, text_middles, CUTS_TEXT, translate_text_part},
    {F_LTRIM_TEXT, text_trim_start, CUTS_TEXT, translate_text_call},
    {F_LTRIM_TEXT_TEXT, text_trim_start, CUTS_TEXT, translate_text_call},
    {F_RTRIM_TEXT, text_trim_end, CUTS_TEXT, translate_text_call},
    {F_RTRIM_TEXT_TEXT, text_trim_end, CUTS_TEXT, translate_text_call},
    {F_BTRIM_TEXT, text_trim, CUTS_TEXT, translate_text_call},
    {F_BTRIM_TEXT_TEXT, text_trim, CUTS_TEXT, translate_text_call},
    {F_STRPOS, text_positions, 0, translate_text_search},
    {F_POSITION_TEXT_TEXT, text_positions, 0, translate_text_search},
    {F_SPLIT_PART, text_fields, CUTS_TEXT, translate_text_search},
    {F_REPLACE, text_replace, 0, translate_text_search},
    {F_TEXTCAT, text_concatenate, 0, translate_text_call},
    {F_LPAD_TEXT_INT4_TEXT, text_pad_start, 0, translate_text_call},
    {F_RPAD_TEXT_INT4_TEXT, text_pad_end, 0, translate_text_call},
    {F_REVERSE_TEXT, text_backwards, 0, translate_text_call},
    {F_TEXT_BOOL, number_as_text},
    {F_CONCAT, .translate = translate_concat},
    {F_LOWER_TEXT, .translate = translate_change_of_case},
    {F_UPPER_TEXT, .translate = translate_change_of_case},
    {F_TEXTLIKE, .translate = translate_like},
    {F_TEXTNLIKE, .translate = translate_like},
    {F_TEXTICLIKE, .translate = translate_like},
    {F_TEXTICNLIKE, .translate = translate_like},
    {F_STARTS_WITH, .translate = translate_starts_with},
    {F_TEXTREGEXEQ, .translate = translate_regular_expression},
    {F_TEXTREGEXNE, .translate = translate_regular_expression},
};

static const Entry *entry_of(Oid function) {
    for (const Entry *entry = TABLE; entry < TABLE + COUNT_OF(TABLE); entry++)
        if (entry->function == function)
            return entry;
    return NULL;
}

bool function_is_in_table(Oid function) {
    return entry_of(function) != NULL;
}

BatchExpr *translate_by_table(Translator *translator, SqlCall call) {
    const Entry *entry = entry_of(call.function);
    call.kernel = (Function){entry->kernel, entry->traits};
    return (entry->translate ? entry->translate : translate_plain_call)(translator, &call);
}
