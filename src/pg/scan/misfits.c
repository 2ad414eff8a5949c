#include "pg/scan/misfits.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/host/error_trap.h"
#include "pg/host/host.h"
#include "pg/values/shown_value.h"

/* Returns NULL if no single value of the file is to blame. */
static const char *value_to_blame(TableReader *reader, int column, uint32_t row) {
    FileBatch *batch = &reader->scan->batch;
    const ColumnMaker *maker = reader_maker(reader, column);
    const NestedLeaf *leaf = maker->nested ? maker->nested->column.current_leaf : NULL;
    if (leaf)
        return shown_value(&leaf->maker.conversion,
                           values_get(leaf->stored, leaf_form(leaf->maker.conversion.leaf),
                                      maker->nested->column.current_position));
    Vector values = file_batch_column(batch, column).natural;
    if (vector_flag(&values, vector_position(&values, row)) == FLAG_NULL)
        return "NULL";
    if (batch->columns[column].binding->kind != BOUND_TO_LEAF)
        return NULL;
    Arena *arena = arena_create(arena_of(CurrentMemoryContext), "parquet_fdw value");
    const char *text =
        shown_value(&maker->leaf.conversion, file_batch_stored_value(batch, column, row, arena));
    arena_destroy(arena);
    return text;
}

static char *joined(const char *sentence, const char *other) {
    return sentence && other ? psprintf("%s %s", sentence, other)
                             : pstrdup(sentence ? sentence : other);
}

ErrorData *misfit_describe(TableReader *reader, int index, uint32_t row, ErrorData *error) {
    const Table *table = reader->table;
    const TableColumn *column = &table->columns[index];
    const FileBatch *batch = &reader->scan->batch;
    bool is_table = OidIsValid(table->relation), is_misfit = error_is_misfit(error),
         is_hidden = is_misfit && is_table && !may_see_all_values(table->relation, column->name);
    if (is_hidden) {
        /* PostgreSQL's own texts often quote the value. */
        error->message = psprintf("a value does not fit type %s", sql_type_name(column->declared));
        error->detail = error->hint = error->context = NULL;
    }
    error_add_place(error, (Place){batch->source->name, batch->row_group,
                                   (const char *)column->name_in_file.data});
    if (!is_misfit || is_hidden)
        return error;

    const char *value =
        reader_maker(reader, index)->misfit ? NULL : value_to_blame(reader, index, row);
    long long number = file_batch_row_number(batch, row);
    error->detail = joined(
        value ? psprintf("Row %lld of the file, counting from 0, has the value %s.", number, value)
              : psprintf("The value is in row %lld of the file, counting from 0.", number),
        error->detail);
    if (is_table && table->options.on_error == ON_ERROR_FAIL)
        error->hint =
            joined(error->hint, "The table option on_error lets a query go on past such values.");
    if (table->options.on_error == ON_ERROR_NULL && !column->is_screened)
        error->hint = joined(error->hint, "The column is a partition key or does not allow NULL, "
                                          "so on_error cannot put that in its place.");
    return error;
}

/* The search for misfits in one column of a batch. */
typedef struct Search {
    TableReader *reader;
    int column;
    const Vector *values;
    bool tries_every_row; /* and not only those that kernels have deferred */
    uint32_t row, row_count;
} Search;

static bool move_to_doubtful_row(Search *search) {
    while (search->row < search->row_count && !search->tries_every_row &&
           !(vector_flag(search->values, vector_position(search->values, search->row)) &
             FLAG_DEFERRED))
        search->row++;
    return search->row < search->row_count;
}

/* Stops at the first error, with `search->row` at the row that raised it. */
static void make_doubtful_values(void *argument) {
    Search *search = argument;
    for (; move_to_doubtful_row(search); search->row++) {
        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(CurrentMemoryContext);
        Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
        batch_input_datum(&search->reader->input, search->column, search->row, &(bool){false},
                          &memory);
    }
}

static void note_misfit(const Search *search, ErrorData *error) {
    TableReader *reader = search->reader;
    Table *table = reader->table;
    const FileBatch *batch = &reader->scan->batch;
    if (!error_is_misfit(error))
        ReThrowError(misfit_describe(reader, search->column, search->row, error));
    if (reader->on_misfit)
        reader->on_misfit(reader, search->column, search->row, error);
    else if (reader->reports_omissions)
        reader->counters[COUNT_MISFITS] += omissions_add(
            &table->omissions, batch->source->name, file_batch_row_number(batch, search->row),
            table->options.on_error == ON_ERROR_SKIP ? ABSENT : search->column);
}

/* Returns the error of the next misfit, or NULL if there is none. */
static ErrorData *next_misfit(Search *search) {
    ErrorData *of_constant = reader_maker(search->reader, search->column)->misfit;
    if (!move_to_doubtful_row(search))
        return NULL;
    if (of_constant)
        return memcpy(palloc(sizeof *of_constant), of_constant, sizeof *of_constant);
    return (search->reader->table->casts.runs_user_code ? trap_error_in_subtransaction
                                                        : trap_error)(make_doubtful_values, search);
}

bool misfits_find(void *argument, int column, uint8_t *fits) {
    TableReader *reader = argument;
    Batch *batch = &reader->scan->batch.base;
    Search search = {reader, column, batch_column(batch, column),
                     reader_maker(reader, column)->misfit ||
                         reader->input.rule_for(&reader->input, column).needs_make_datum,
                     .row_count = batch->row_count};
    if (!search.tries_every_row && (!search.values->flags || !move_to_doubtful_row(&search)))
        return false;

    MemoryContext context = AllocSetContextCreate(reader->context, "parquet_fdw screening",
                                                  ALLOCSET_DEFAULT_SIZES),
                  caller = MemoryContextSwitchTo(context);
    bool has_misfit = false;
    reader->is_screening = !reader->table->casts.runs_user_code || subtransactions_are_possible();
    for (ErrorData *error; (error = next_misfit(&search)); search.row++) {
        note_misfit(&search, error);
        fits[search.row] = 0;
        has_misfit = true;
    }
    reader->is_screening = false;
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    return has_misfit;
}

void misfits_notice(const Table *table, int64 count) {
    if (count == 0)
        return;
    /* With a qual of their choice, a user could learn the values of a hidden row from the count. */
    for (int i = 0; OidIsValid(table->relation) && i < table->layout.output_count; i++)
        if (!may_see_all_values(table->relation, table->columns[i].name))
            return;
    const char *source =
        OidIsValid(table->relation) ? psprintf(" of \"%s\"", get_rel_name(table->relation)) : "";
    ereport(NOTICE, errcode(ERRCODE_DATA_EXCEPTION),
            table->options.on_error == ON_ERROR_SKIP
                ? errmsg_plural("skipped %lld row%s with a value that does not fit its column",
                                "skipped %lld rows%s with values that do not fit their columns",
                                count, (long long)count, source)
                : errmsg_plural("read %lld value%s as NULL, since it does not fit its column",
                                "read %lld values%s as NULL, since they do not fit their columns",
                                count, (long long)count, source),
            OidIsValid(table->relation)
                ? errhint("parquet_verify(%s) lists such values.",
                          quote_literal_cstr(quoted_relation_name(table->relation)))
                : 0);
}
