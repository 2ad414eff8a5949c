/* The kernels that read text: a file's strings, or the format of to_char(). */
#include "base/utf8.h"
#include "engine/functions/text_building.h"
#include "engine/functions/text_case.h"
#include "engine/functions/text_forms.h"
#include "engine/functions/text_parts.h"
#include "engine/functions/text_search.h"
#include "engine/functions/time_text.h"
#include "target.h"

static Operand one_value(ValueType type, Scalar value, Scratch *memory) {
    return (Operand){type, vector_repeat(type_form(type), value, 0, 1, memory)};
}

static Operand one_text(Bytes text, Scratch *memory) {
    return one_value(type_of(TYPE_TEXT), (Scalar){.bytes = text}, memory);
}

static Operand apply(Function function, ValueType type, Operand arg, Scratch *memory) {
    return (Operand){type, function_apply(function, type, &arg, 1, 1, memory)};
}

static bool is_flagged(Operand result) {
    return result.vector.flags && result.vector.flags[0];
}

static Bytes text_of(Operand result) {
    return *(Bytes *)result.vector.values;
}

static Bytes same_character(const CaseChange *change, Bytes character) {
    return character;
}

/* The first letter is the type of the result, and the others those of the arguments. */
static const struct {
    FunctionKernel kernel;
    const char *types;
} TEXT_KERNELS[] = {{text_lengths, "it"},   {text_starts, "tti"},      {text_ends, "tti"},
                    {text_middles, "tti"},  {text_middles, "ttii"},    {text_trim, "tt"},
                    {text_trim, "ttt"},     {text_positions, "itt"},   {text_fields, "ttti"},
                    {text_replace, "tttt"}, {text_pad_start, "ttit"},  {text_pad_end, "ttit"},
                    {text_backwards, "tt"}, {text_concatenate, "ttt"}, {text_change_case, "tt"}};

/*
 * The kernel's number, and then each argument: four bytes, or a size and text. Any bytes must be
 * safe, because a row whose text is not UTF-8 is flagged but still passes through the kernel.
 */
FUZZ(text_functions) {
    Scratch memory = scratch_in(arena);
    size_t chosen = take_number(&input, 1) % COUNT_OF(TEXT_KERNELS);
    const char *types = TEXT_KERNELS[chosen].types;
    Operand args[3];
    int count = 0;
    bool is_valid = true;
    for (const char *type = types + 1; *type; type++) {
        Scalar value = {.integer = (int32_t)take_number(&input, *type == 'i' ? 4 : 2)};
        if (*type == 't') {
            value.bytes = take_copy(&input, (size_t)value.integer, arena);
            is_valid &= utf8_is_valid(value.bytes);
        }
        args[count++] = one_value(type_of(*type == 't' ? TYPE_TEXT : TYPE_INT4), value, &memory);
    }
    CaseChange change = {.of_character = same_character, .memory = &memory};
    Operand result = {type_of(types[0] == 't' ? TYPE_TEXT : TYPE_INT4)};
    result.vector = function_apply((Function){TEXT_KERNELS[chosen].kernel, .setting = &change},
                                   result.type, args, count, 1, &memory);
    if (types[0] == 't') {
        digest_of(text_of(result));
        CHECK(!is_valid || utf8_is_valid(text_of(result)));
    }
}

static bool utc_period(const TimeZone *zone, int64_t instant, ZonePeriod *period) {
    *period = (ZonePeriod){INT64_MIN, INT64_MAX, 0};
    return true;
}

/* The type's number, and text. A value that is read must survive being written and read again. */
FUZZ(text_forms) {
    const ValueType types[] = {type_of(TYPE_INT2),         type_of(TYPE_INT8),
                               type_of(TYPE_FLOAT8),       decimal_type(18, 4, true),
                               decimal_type(38, 18, true), type_of(TYPE_DATE),
                               type_of(TYPE_TIMESTAMP),    type_of(TYPE_TIMESTAMPTZ)};
    Scratch memory = scratch_in(arena);
    TimeZone utc = {utc_period, .is_fixed = true};
    ValueType type = types[take_number(&input, 1) % COUNT_OF(types)];
    Function reader = reader_of(type, &utc), writer = writer_of(type);
    Operand read =
        apply(reader, type, one_text(take_copy(&input, input.size, arena), &memory), &memory);
    if (is_flagged(read) || !writer.kernel)
        return;
    Operand written = apply(writer, type_of(TYPE_TEXT), read, &memory),
            again = apply(reader, type, written, &memory);
    CHECK(is_flagged(written) || is_flagged(again) ||
          memcmp(read.vector.values, again.vector.values, form_width(type_form(type))) == 0);
}

/* A timestamp, and a format. */
FUZZ(time_format) {
    Scratch memory = scratch_in(arena);
    Scalar time = {.integer = (int64_t)take_number(&input, 8)};
    TimeFormat *format = time_format_parse(take_copy(&input, input.size, arena), &memory);
    if (format)
        digest_of(text_of(apply((Function){time_format, .setting = format}, type_of(TYPE_TEXT),
                                one_value(type_of(TYPE_TIMESTAMP), time, &memory), &memory)));
}
