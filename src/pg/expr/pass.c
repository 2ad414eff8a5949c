#include "pg/expr/pass.h"

#include "pg/expr/translate.h"
#include "pg/host/host.h"

Pass pass_in(MemoryContext context, BatchInput *input) {
    return (Pass){input, context, scratch_in(arena_of(context)), scratch_in(arena_of(context))};
}

BatchExpr *pass_translate(Pass *pass, Expr *expr, KnownParameters known, Reach reach,
                          const char **obstacle) {
    BatchLayout *layout = pass->input->layout;
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    Translator translator = translator_for(layout, &pass->memory);
    BatchExpr *result =
        translate_expr(&translator, fold_constants(expr, known, reach, layout->evaluation));
    if (obstacle)
        *obstacle =
            result->has_unknown || translator.has_unbounded_kernel ? translator.obstacle : NULL;
    MemoryContextSwitchTo(caller);
    return result;
}
