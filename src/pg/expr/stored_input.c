#include "pg/expr/stored_input.h"

#include "nodes/makefuncs.h"

#include "pg/expr/host_expr.h"
#include "pg/values/datum.h"

RowCapture row_capture_for(Pass *pass, List *columns) {
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    int count = list_length(columns);
    RowCapture capture = {palloc(count * sizeof(BatchExpr *)), palloc0(count * sizeof(BatchExpr *)),
                          count};
    for (int i = 0; i < count; i++) {
        Expr *column = list_nth(columns, i);
        capture.values[i] = host_expr_over(
            pass, pass_translate(pass, column, NO_PARAMETERS, REACH_UNCERTAIN, NULL));
        if (capture.values[i]->type.id == TYPE_DECIMAL)
            capture.images[i] = host_expr_image(pass, column);
    }
    MemoryContextSwitchTo(caller);
    return capture;
}

List *columns_of_layout(const BatchLayout *layout) {
    List *columns = NIL;
    for (int i = 0; i < layout->column_count; i++) {
        Form_pg_attribute attribute = batch_layout_attribute(layout, i);
        columns = lappend(columns, makeVar(INDEX_VAR, layout->attributes[i], attribute->atttypid,
                                           attribute->atttypmod, attribute->attcollation, 0));
    }
    return columns;
}

static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    StoredBatch *batch = (StoredBatch *)input->source->batch;
    if ((*is_null = vector_flag(batch_column(&batch->base, column), row) == FLAG_NULL))
        return 0;
    return datum_of_image(stored_batch_image(batch, column, row),
                          batch_layout_attribute(input->layout, column)->attbyval);
}

BatchInput stored_input_for(BatchLayout *layout, BatchSource *source, Arena *arena) {
    BatchInput input = {layout, rule_by_type, make_datum, source};
    batch_input_use_arena(&input, arena);
    return input;
}
