#include "engine/functions/function.h"

Vector function_apply(Function function, ValueType type, const Operand *args, int arg_count,
                      uint32_t count, Scratch *scratch) {
    uint8_t *flags = NULL;
    for (int i = 0; i < arg_count; i++)
        flags = flags_unite(flags, args[i].vector.flags, count, scratch);
    if (function.traits & SEES_NULLS)
        flags = flags_only_deferred(flags, count, scratch);
    KernelOutput output = kernel_output_allocate(type_form(type), flags, count, scratch);
    function.kernel(&output, &(Call){type, args, arg_count, function.setting});
    return output.result;
}
