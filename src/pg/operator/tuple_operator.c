#include "pg/operator/tuple_operator.h"

#include "optimizer/optimizer.h"
#include "pgtime.h"

#include "pg/operator/row_output.h"

typedef struct TupleOperatorState {
    OperatorState base;
    enum { NOT_STARTED, READING, FINISHED } phase;
    const pg_tz *zone; /* the session's, when the last tuple was given */
    RowOutput *output;
    const FieldOutput *fields;
} TupleOperatorState;

static void start_pass(TupleOperatorState *tuples) {
    OperatorState *input = tuples->base.input;
    Pass *pass = input->methods->open(input, false);
    if (!tuples->output)
        tuples->output = row_output_create(pass->input, tuples->fields,
                                           tuples->base.node->ps.state->es_query_cxt);
    tuples->output->input = pass->input;
    row_output_reset(tuples->output);
    tuples->phase = READING;
}

/*
 * Has the input filter its remaining rows again in the new time zone. That is needed only if the
 * quals have a function that is not immutable, since no other can depend on the zone.
 */
static void follow_time_zone(TupleOperatorState *tuples) {
    OperatorState *input = tuples->base.input;
    if (input->methods->follow_time_zone &&
        contain_mutable_functions((Node *)tuples->base.node->ps.plan->qual) &&
        input->methods->follow_time_zone(input, row_output_last_row(tuples->output)))
        row_output_reset(tuples->output);
}

static pg_noinline TupleTableSlot *next_tuple_slowly(TupleOperatorState *tuples) {
    if (tuples->phase == FINISHED)
        return NULL;
    if (tuples->phase == NOT_STARTED)
        start_pass(tuples);
    else if (tuples->zone != session_timezone)
        follow_time_zone(tuples);
    tuples->zone = session_timezone;

    TupleTableSlot *row = row_output_next(tuples->output);
    if (!row)
        tuples->phase = FINISHED;
    return row;
}

/* This runs for every row, so whatever is rare is left to the function above. */
static TupleTableSlot *next_tuple(OperatorState *state) {
    TupleOperatorState *tuples = (TupleOperatorState *)state;
    RowOutput *output = tuples->output;
    if (RARELY(tuples->phase != READING || output->next_in_block == output->block_size ||
               output->needs_care[output->next_in_block] || tuples->zone != session_timezone))
        return next_tuple_slowly(tuples);
    return row_output_next(output);
}

static void stop(OperatorState *state) {
    ((TupleOperatorState *)state)->phase = NOT_STARTED;
}

OperatorState *tuple_operator_begin(OperatorState base, const FieldOutput *fields) {
    static const OperatorMethods methods = {.next = next_tuple, .stop = stop};
    TupleOperatorState *tuples = palloc(sizeof *tuples);
    base.methods = &methods;
    *tuples = (TupleOperatorState){base, .fields = fields};
    return &tuples->base;
}
