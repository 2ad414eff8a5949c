#include "engine/join/hash_join.h"

static bool start(HashJoiner *join) {
    JoinSetup *setup = &join->setup;
    if (!join_build_run(&join->build, setup, join->arena))
        return false;
    join->prober.null_key_matches =
        setup->rules.null_matches_all && join_build_has_rows(&join->build);
    if (join->build.spills) {
        join->parts = spilled_parts_create(&join->build);
        return spilled_parts_next(join->parts, &join->prober);
    }
    JoinInput input = {0};
    if (!join_build_rules_out_all(&join->build))
        input = setup->open_input(setup->host, PROBE_SIDE);
    prober_start(&join->prober, input, &join->build.table, NULL);
    return true;
}

static bool next_batch(BatchSource *source) {
    HashJoiner *join = (HashJoiner *)source;
    Exchange *exchange = join->setup.exchange;
    if (join->phase == JOIN_NOT_STARTED)
        join->phase = start(join) ? JOIN_PROBING : JOIN_FINISHED;
    while (join->phase != JOIN_FINISHED) {
        if (join->phase == JOIN_PROBING) {
            if (prober_next(&join->prober))
                return true;
            bool all_have_probed = join->parts || exchange->methods->leave(exchange);
            join->phase = all_have_probed ? JOIN_GIVING_UNMATCHED : JOIN_FINISHED;
        } else {
            if (prober_next_unmatched(&join->prober))
                return true;
            bool has_more = join->parts && spilled_parts_next(join->parts, &join->prober);
            join->phase = has_more ? JOIN_PROBING : JOIN_FINISHED;
        }
    }
    return false;
}

HashJoiner *hash_join_create(const JoinSetup *setup, Arena *arena) {
    HashJoiner *join = ARENA_NEW(arena, HashJoiner, 1);
    join->source = (BatchSource){&join->prober.batch.base, next_batch};
    join->setup = *setup;
    join->arena = arena;
    prober_init(&join->prober, &join->setup, arena);
    return join;
}

JoinedValue hash_join_locate(HashJoiner *join, int column, uint32_t row) {
    JoinBatch *batch = &join->prober.batch;
    bool is_of_probe = join->setup.columns[column].side == PROBE_SIDE;
    if (is_of_probe && !join->parts)
        return (JoinedValue){.probe_row = join_batch_probe_row(batch, row)};

    const Vector *vector = batch_column(&batch->base, column);
    ValueForm form = type_form(join->setup.types[column]);
    Scalar value = values_get(vector->values, form, vector_position(vector, row));
    const StoredRows *rows = is_of_probe ? &join->parts->probe->rows : batch->build;
    return (JoinedValue){
        true, form == FORM_BYTES ? value.bytes : stored_rows_entry(rows, (uint64_t)value.integer)};
}
