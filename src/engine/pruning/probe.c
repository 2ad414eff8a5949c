#include "engine/pruning/probe.h"

#include "engine/kernels/cast.h"

bool probe_of(const BatchExpr *expr, Probe *probe) {
    bool is_equality = (expr->kind == EXPR_IN_LIST ||
                        (expr->kind == EXPR_COMPARE && expr->comparison == COMPARE_EQUAL)) &&
                       expr->args[1]->kind == EXPR_CONSTANT && !expr->args[1]->constant.flag;
    const ValueSet *set = expr->kind == EXPR_IN           ? expr->set
                          : expr->kind == EXPR_KEY_FILTER ? expr->key_filter->set
                                                          : NULL;
    if ((!is_equality && !set) || expr->args[0]->kind != EXPR_COLUMN)
        return false;
    int column = expr->args[0]->column;
    *probe = is_equality ? (Probe){column, &expr->args[1]->constant.value, 1}
                         : (Probe){column, set->values, set->count, set};
    return true;
}

bool probe_suits(const ColumnBinding *binding, ValueType type) {
    return binding->has_cast_kernel &&
           cast_keeps_values(binding->conversion.type, element_type_of(type));
}

bool probe_stored_values(Probe probe, const ColumnBinding *binding, ValueType type,
                         ValueRange range, size_t most, Bytes **stored, size_t *count,
                         Scratch *scratch) {
    size_t first = 0, end = probe.count;
    if (probe.set && !range.may_be_nan) {
        first = range.has_min ? value_set_seek(probe.set, range.min, false) : 0;
        end = range.has_max ? value_set_seek(probe.set, range.max, true) : probe.count;
    }
    *count = end > first ? end - first : 0;
    if (*count > most)
        return false;
    *stored = SCRATCH_ARRAY(scratch, Bytes, *count);
    for (size_t i = 0; i < *count; i++) {
        Scalar value = probe.values[first + i];
        /* Text that fills its length limit may have been cut from text with more spaces. */
        bool may_be_cut =
            type.id == TYPE_TEXT && type.limit && value.bytes.size >= (size_t)type.limit;
        if (may_be_cut || !conversion_invert(&binding->conversion, value, &(*stored)[i], scratch))
            return false;
    }
    return true;
}
