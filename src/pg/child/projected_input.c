#include "pg/child/projected_input.h"

#include "nodes/nodeFuncs.h"

#include "pg/expr/host_expr.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    const ProjectedInput *projected = (ProjectedInput *)input;
    const BatchExpr *value = projected->projection.values[column];
    const Vector *values = batch_column(input->source->batch, column);
    if ((*is_null = vector_flag(values, vector_position(values, row)) == FLAG_NULL))
        return 0;
    const Var *plain = value->args[0]->origin;
    BatchInput *origin = projected->origin->input;
    if (IsA(plain, Var))
        return batch_input_datum(origin, origin->layout->column_of_attribute[plain->varattno - 1],
                                 row, is_null, memory);
    Form_pg_attribute attribute = batch_layout_attribute(input->layout, column);
    Datum result = host_expr_datum(value, row, is_null);
    return *is_null || attribute->attbyval ? result
                                           : datum_copied(result, attribute->attlen, memory);
}

ProjectedInput *projected_input_create(BatchLayout *layout, Arena *arena) {
    ProjectedInput *projected = ARENA_NEW(arena, ProjectedInput, 1);
    projected->input = (BatchInput){layout, rule_by_type, make_datum};
    batch_input_use_arena(&projected->input, arena);
    projection_init(&projected->projection, layout->types, layout->column_count, &layout->zone,
                    arena);
    return projected;
}

/*
 * Returns the value as one of `type`, which must not round it or change the digits that it shows.
 */
static BatchExpr *held_as(Pass *pass, BatchExpr *value, ValueType type) {
    ValueType own = value->type;
    if (own.id == type.id && own.id != TYPE_DECIMAL && own.is_in_days == type.is_in_days)
        return value;
    Translator translator = translator_for(pass->input->layout, &pass->memory);
    bool shows_same_digits = own.id == TYPE_DECIMAL && type.id == TYPE_DECIMAL &&
                             (type.is_loose || (!own.is_loose && own.scale == type.scale));
    BatchExpr *held = shows_same_digits ? build_cast(&translator.builder, value, type) : NULL;
    if (value->kind == EXPR_CONSTANT && value->constant.flag == FLAG_NULL)
        held = build_null(&translator.builder, type);
    if (!held) {
        held = translate_as_image(&translator, value->origin);
        held->type = type;
    }
    held->origin = value->origin;
    return held;
}

void projected_input_use(ProjectedInput *projected, Pass *origin, List *values) {
    MemoryContext caller = MemoryContextSwitchTo(origin->context);
    BatchExpr **settled = palloc(list_length(values) * sizeof *settled);
    for (int i = 0; i < list_length(values); i++) {
        BatchExpr *value =
            pass_translate(origin, list_nth(values, i), ALL_PARAMETERS, REACH_UNCERTAIN, NULL);
        settled[i] =
            host_expr_over_parts(origin, held_as(origin, value, projected->input.layout->types[i]));
    }
    projected->origin = origin;
    projection_use(&projected->projection, origin->input->source->batch, settled);
    MemoryContextSwitchTo(caller);
}

ValueType projected_type_of(BatchLayout *layout, Expr *value) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Translator translator = translator_for(layout, &memory);
    ValueType type = translate_expr(&translator, value)->type;
    scratch_release(&memory);
    if (type.id != TYPE_DECIMAL || IsA(value, Var))
        return type;
    /* The planner has relied on a declared precision. */
    ValueType declared =
        value_type_of(sql_type_base((SqlType){exprType((Node *)value), exprTypmod((Node *)value)}));
    if (!declared.is_loose)
        return declared;
    /* Such a result may have more digits, and only a loose type warns its users of that. */
    type.is_loose |= type.precision == WIDE_DIGITS;
    return type;
}
