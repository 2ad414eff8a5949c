#include "engine/aggregate/intake.h"

#include "engine/aggregate/held_values.h"
#include "engine/expr/evaluate.h"

/*
 * Returns whether a settled vector may still have deferred values. Only decimals can, when the
 * host's result does not fit a scaled integer.
 */
static bool may_stay_deferred(const BatchExpr *expr, const Vector *vector, uint32_t count) {
    return expr->type.id == TYPE_DECIMAL &&
           (flags_summary(vector->flags, vector->codes ? vector->entries : count) & FLAG_DEFERRED);
}

Vector intake_key(BatchExpr *key, SpecialKey special_key, Batch *batch, const uint8_t *mask) {
    uint32_t count = batch->row_count;
    ValueForm form = type_form(key->type);
    Vector vector = expr_evaluate_where(key, batch, mask);
    if (!may_stay_deferred(key, &vector, count))
        return vector;

    Vector flat = vector_flatten(&vector, form, count, &batch->scratch),
           marked = vector_allocate(form, count, &batch->scratch);
    marked.flags = scratch_alloc(&batch->scratch, count);
    for (uint32_t row = 0; row < count; row++) {
        bool is_special = (flat.flags[row] & FLAG_DEFERRED) && (!mask || mask[row]);
        set_exact(marked.values, form, row,
                  is_special ? special_key(key, row) : exact_at(flat.values, form, row));
        marked.flags[row] = is_special ? FLAG_DEFERRED : flat.flags[row];
    }
    return marked;
}

/*
 * A first value may be costly to compute, and is needed for only one row of each new group. The
 * state starts with its count, which is 0 in a new group, and here briefly marks those seen.
 */
static void take_first_of_new_groups(const Accumulator *accumulator, Targets targets,
                                     uint8_t *mask) {
    int64_t *marked[BATCH_ROWS];
    uint32_t marked_count = 0;
    for (uint32_t row = 0; row < targets.count; row++) {
        int64_t *count =
            (int64_t *)(group_row(targets.table, targets.groups[targets.is_single ? 0 : row]) +
                        accumulator->offset);
        if ((mask[row] = *count == 0))
            *(marked[marked_count++] = count) = 1;
    }
    while (marked_count > 0)
        *marked[--marked_count] = 0;
}

void take_filtered(const Accumulator *accumulator, Targets targets, Batch *batch, Taken *taken) {
    taken->is_all = !accumulator->filter && accumulator->kind != ACCUMULATE_FIRST;
    if (accumulator->filter) {
        Vector passes = expr_evaluate(accumulator->filter, batch);
        logic_may_be_true(&passes, targets.count, taken->mask);
    }
    if (accumulator->kind == ACCUMULATE_FIRST)
        take_first_of_new_groups(accumulator, targets, taken->mask);
}

void leave_out_flagged(Taken *taken, const Vector *values, uint8_t flags, uint32_t count) {
    if (!values->flags)
        return;
    if (taken->is_all)
        memset(taken->mask, 1, count);
    taken->is_all = false;
    if (values->codes)
        for (uint32_t row = 0; row < count; row++)
            taken->mask[row] &= !(values->flags[values->codes[row]] & flags);
    else
        for (uint32_t row = 0; row < count; row++)
            taken->mask[row] &= !(values->flags[row] & flags);
}

/* Numbers that a scaled integer cannot hold go through the host, one at a time. */
static void add_deferred(const Accumulator *accumulator, Targets targets, const Vector *values,
                         const Taken *taken) {
    for (uint32_t row = 0; row < targets.count; row++) {
        if (!(values->flags[vector_position(values, row)] & FLAG_DEFERRED) ||
            !(taken->is_all || taken->mask[row]))
            continue;
        Targets one = {targets.table, targets.groups + (targets.is_single ? 0 : row), true, 1};
        if (accumulator->kind == ACCUMULATE_COUNT)
            accumulator_add(accumulator, one, values, NULL);
        else if (accumulator->kind == ACCUMULATE_RANKED)
            held_values_add(accumulator, one, &(Vector){&(Scalar){0}, &(uint8_t){FLAG_DEFERRED}},
                            NULL);
        else
            accumulator_add_remainder(accumulator, one.table, *one.groups,
                                      accumulator->host->of_row(accumulator, row));
    }
}

void intake_accumulate(const Accumulator *accumulator, Targets targets, Batch *batch) {
    Taken taken;
    Vector values = {0};
    take_filtered(accumulator, targets, batch, &taken);
    if (accumulator->argument) {
        values =
            expr_evaluate_where(accumulator->argument, batch, taken.is_all ? NULL : taken.mask);
        if (may_stay_deferred(accumulator->argument, &values, targets.count))
            add_deferred(accumulator, targets, &values, &taken);
        leave_out_flagged(&taken, &values, FLAG_NULL | FLAG_DEFERRED, targets.count);
        values.flags = NULL;
    }

    bool needs_values = accumulator->argument && accumulator->kind != ACCUMULATE_COUNT;
    ValueForm form = needs_values ? type_form(accumulator->argument->type) : FORM_INT;
    uint32_t groups[BATCH_ROWS];
    if (!taken.is_all) {
        uint16_t kept[BATCH_ROWS + 8];
        targets.count = mask_to_indexes(taken.mask, targets.count, kept);
        if (needs_values)
            values = vector_select(&values, form, kept, targets.count, &batch->scratch);
        if (!targets.is_single) {
            gather_by_u16(groups, targets.groups, sizeof *groups, kept, targets.count);
            targets.groups = groups;
        }
    }
    if (needs_values)
        values = vector_flatten(&values, form, targets.count, &batch->scratch);
    if (accumulator_holds_values(accumulator))
        held_values_add(accumulator, targets, &values, NULL);
    else
        accumulator_add(accumulator, targets, &values, &batch->scratch);
}
