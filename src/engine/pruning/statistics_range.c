#include "engine/pruning/statistics_range.h"

#include "parquet/metadata/writer_quirks.h"

/* Dates keep their order as text. So do numbers that are not negative and have as many digits. */
static ValueRange range_as_text(ValueRange range, const ColumnBinding *binding, Scratch *scratch) {
    ValueType stored = binding->conversion.type;
    ValueForm form = type_form(stored);
    if (!range.has_min || !range.has_max ||
        !(type_is_exact(stored) || binding->instead_of_cast.traits & IS_MONOTONIC))
        return range_without_bounds(range, type_of(TYPE_TEXT));
    Vector ends = vector_allocate(form, 2, scratch);
    values_set(ends.values, form, 0, range.min);
    values_set(ends.values, form, 1, range.max);
    ends = function_apply(binding->instead_of_cast, type_of(TYPE_TEXT), &(Operand){stored, ends}, 1,
                          2, scratch);
    range.min = values_get(ends.values, FORM_BYTES, 0);
    range.max = values_get(ends.values, FORM_BYTES, 1);
    range.has_min = range.has_max =
        !ends.flags && (!type_is_exact(stored) || (range.min.bytes.data[0] != '-' &&
                                                   range.min.bytes.size == range.max.bytes.size));
    return range;
}

ValueRange range_of_statistics(const Statistics *statistics, const ColumnBinding *binding,
                               ValueType type, TimeZone *zone, Scratch *scratch) {
    const Conversion *conversion = &binding->conversion;
    /* Some writers store a missing time as the lowest integer, and do not count it as a NULL. */
    bool has_hidden_nulls = (conversion->quirks & QUIRK_NOT_A_TIME) && conversion->unit &&
                            conversion->unit != UNIT_DAYS;
    ValueRange range = {.may_be_null =
                            (binding->node->max_definition > 0 && statistics->null_count != 0) ||
                            has_hidden_nulls || !binding->keeps_nulls,
                        .may_be_ordinary = statistics->null_count != statistics->value_count};
    type = element_type_of(type);
    /* Writers disagree on what they count as NULL within a list or a map. */
    if (binding->node->max_repetition > 0)
        range.may_be_null = range.may_be_ordinary = true;
    bool is_written = type.id == TYPE_TEXT && binding->instead_of_cast.kernel;
    if (!binding->has_cast_kernel && !is_written)
        return range_without_bounds(range, type);

    /* NaN lies outside the bounds, so only a count can rule it out. */
    range.may_be_nan =
        range.may_be_ordinary && type_is_float(conversion->type) && statistics->nan_count != 0;
    range.has_min = conversion_of_bound(conversion, statistics->min, &range.min, scratch);
    range.has_max = conversion_of_bound(conversion, statistics->max, &range.max, scratch);
    return is_written ? range_as_text(range, binding, scratch)
                      : range_of_cast(range, conversion->type, type, zone, scratch);
}
