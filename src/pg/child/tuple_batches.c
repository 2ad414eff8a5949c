#include "pg/child/tuple_batches.h"

#include "executor/executor.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/host/host.h"
#include "pg/values/datum.h"

/* A batch ends early once its strings take this much. */
#define BATCH_BYTES (2 << 20)
/* The first batch is this small, and each is twice the last, so that a LIMIT reads little ahead. */
#define FIRST_BATCH_ROWS 64

/* One column's values, for all the rows with which the batch began. */
typedef struct Gathered {
    Oid base_type;
    Vector values;
    uint8_t seen_flags;
    Datum *misfits; /* the Datums of deferred values, which only a decimal can have */
} Gathered;

typedef struct TupleBatches {
    Batch batch; /* must be first: the producer's methods cast it to the TupleBatches */
    BatchInput input;
    BatchSource source;
    PlanState *node;
    bool is_exhausted;
    uint32_t capacity, gathered_count;
    Gathered *columns;
    uint16_t rows[BATCH_ROWS]; /* for each row that is left, its index among the gathered ones */
    MemoryContext detoasted;
} TupleBatches;

static void load_column(Batch *batch, int index) {
    const TupleBatches *tuples = (TupleBatches *)batch;
    Vector all = tuples->columns[index].values;
    if (!tuples->columns[index].seen_flags)
        all.flags = NULL;
    batch->columns[index].rows =
        batch->row_count == tuples->gathered_count
            ? all
            : vector_select(&all, type_form(batch->columns[index].type), tuples->rows,
                            batch->row_count, &batch->scratch);
}

static void keep_rows(Batch *batch, const uint16_t *kept, uint32_t count) {
    TupleBatches *tuples = (TupleBatches *)batch;
    for (uint32_t i = 0; i < count; i++)
        tuples->rows[i] = tuples->rows[kept[i]];
}

/* Copies a tuple's values into the columns, and returns the size of its strings. */
static size_t gather(TupleBatches *tuples, TupleTableSlot *slot, uint32_t row) {
    Batch *batch = &tuples->batch;
    size_t bytes = 0;
    for (int i = 0; i < batch->column_count; i++) {
        Gathered *column = &tuples->columns[i];
        ValueType type = batch->columns[i].type;
        Cell cell = cell_of_datum(slot->tts_values[i], slot->tts_isnull[i], column->base_type, type,
                                  &batch->scratch);
        values_set(column->values.values, type_form(type), row, cell.value);
        column->seen_flags |= column->values.flags[row] = cell.flag;
        if (column->values.scales)
            column->values.scales[row] = cell.scale;
        if (cell.flag & FLAG_DEFERRED)
            column->misfits[row] = datum_copied(slot->tts_values[i], -1, &batch->scratch);
        if (type_form(type) == FORM_BYTES)
            bytes += cell.value.bytes.size;
    }
    tuples->rows[row] = (uint16_t)row;
    return bytes;
}

static bool next_batch(BatchSource *source) {
    TupleBatches *tuples = (TupleBatches *)source->batch;
    MemoryContext caller = CurrentMemoryContext;
    uint32_t count = 0;
    batch_start(&tuples->batch, 0);
    MemoryContextReset(tuples->detoasted);
    for (int i = 0; i < tuples->batch.column_count; i++)
        tuples->columns[i].seen_flags = 0;

    for (size_t bytes = 0;
         !tuples->is_exhausted && count < tuples->capacity && bytes < BATCH_BYTES;) {
        /* A node may allocate in the current context what it needs until the query ends. */
        MemoryContextSwitchTo(tuples->node->state->es_query_cxt);
        TupleTableSlot *slot = ExecProcNode(tuples->node);
        if ((tuples->is_exhausted = TupIsNull(slot)))
            break;
        slot_getallattrs(slot);
        MemoryContextSwitchTo(tuples->detoasted);
        bytes += gather(tuples, slot, count++);
    }
    MemoryContextSwitchTo(caller);
    tuples->capacity = Min(2 * tuples->capacity, BATCH_ROWS);
    tuples->batch.row_count = tuples->gathered_count = count;
    return count > 0;
}

static Datum make_datum(BatchInput *input, int index, uint32_t row, bool *is_null,
                        Scratch *memory) {
    const TupleBatches *tuples = (TupleBatches *)input->source->batch;
    const Gathered *column = &tuples->columns[index];
    uint32_t at = tuples->rows[row];
    if ((*is_null = column->values.flags[at] == FLAG_NULL))
        return 0;
    return column->values.flags[at]
               ? column->misfits[at]
               : datum_of_image(((const Bytes *)column->values.values)[at],
                                batch_layout_attribute(input->layout, index)->attbyval);
}

static Gathered room_for(ValueType type, Oid sql_type, Scratch *memory) {
    Gathered column = {getBaseType(sql_type), vector_allocate(type_form(type), BATCH_ROWS, memory)};
    column.values.flags = scratch_alloc(memory, BATCH_ROWS);
    if (type.is_loose)
        column.values.scales = scratch_alloc(memory, BATCH_ROWS);
    if (type.id == TYPE_DECIMAL)
        column.misfits = SCRATCH_ARRAY(memory, Datum, BATCH_ROWS);
    return column;
}

BatchInput *tuple_batches_open(PlanState *node, BatchLayout *layout, Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    TupleBatches *tuples = ARENA_NEW(arena, TupleBatches, 1);
    Scratch memory = scratch_in(arena);
    batch_init(&tuples->batch, &producer, layout->types, layout->column_count, &layout->zone,
               arena);
    tuples->source = (BatchSource){&tuples->batch, next_batch};
    tuples->input = (BatchInput){layout, rule_by_type, make_datum, &tuples->source};
    tuples->node = node;
    tuples->capacity = FIRST_BATCH_ROWS;
    tuples->columns = ARENA_NEW(arena, Gathered, layout->column_count);
    for (int i = 0; i < layout->column_count; i++)
        tuples->columns[i] =
            room_for(layout->types[i], batch_layout_attribute(layout, i)->atttypid, &memory);
    tuples->detoasted = context_of(arena_create(arena, "parquet_fdw detoasted values"));
    return &tuples->input;
}
