#include "engine/functions/greatest.h"

#include "engine/kernels/compare.h"

static void keep_best(KernelOutput *output, const Call *call, Comparison is_better) {
    ValueForm form = type_form(call->type);
    uint32_t count = output->count;
    Vector best = call->args[0].vector;
    for (const Operand *next = call->args + 1; next < call->args + call->arg_count; next++) {
        Vector wins = compare_apply(is_better, form, &next->vector, &best, count, output->scratch);
        for (uint32_t i = 0; wins.flags && i < count; i++)
            if (wins.flags[i])
                ((int64_t *)wins.values)[i] = vector_flag(&best, i) != 0;
        wins.flags = NULL;
        best = logic_choose(form, call->type.scale, &wins, &next->vector, &best, count,
                            output->scratch);
    }
    best.flags = flags_unite(best.flags, output->result.flags, count, output->scratch);
    output->result = best;
}

void greatest_value(KernelOutput *output, const Call *call) {
    keep_best(output, call, COMPARE_GREATER);
}

void least_value(KernelOutput *output, const Call *call) {
    keep_best(output, call, COMPARE_LESS);
}
