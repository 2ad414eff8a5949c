/*
 * Implements parquet_read_row_groups(), which reads chosen row groups of one file with the same
 * scan that a table uses.
 */
#include "pg/inspect/function_result.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/tuplestore.h"

#include "pg/host/host.h"
#include "pg/operator/row_output.h"
#include "pg/scan/table_reader.h"
#include "pg/table/missing_columns.h"

static RowSpan *spans_of(ArrayType *indexes, const Footer *footer, const char *path, int *count) {
    Datum *values;
    bool *nulls, *is_chosen = palloc0(footer->row_group_count);
    deconstruct_array(indexes, INT4OID, sizeof(int32), true, TYPALIGN_INT, &values, &nulls, count);
    RowSpan *spans = ARENA_NEW(arena_of(CurrentMemoryContext), RowSpan, *count);
    for (int i = 0; i < *count; i++) {
        int row_group = DatumGetInt32(values[i]);
        if (nulls[i])
            ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                    errmsg("a row group index must not be NULL"));
        if (row_group < 0 || row_group >= footer->row_group_count)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("row group %d is out of range for %s", row_group,
                           describe_place(place_of_file(path))),
                    errdetail("The file has %d row groups, which count from 0.",
                              footer->row_group_count));
        if (is_chosen[row_group])
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("row group %d is repeated", row_group));
        is_chosen[row_group] = true;
        spans[i] = (RowSpan){0, row_group, {0, footer->row_groups[row_group].row_count}};
    }
    return spans;
}

SQL_FUNCTION(parquet_read_row_groups);
Datum parquet_read_row_groups(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path)
        return result_finish(&result);
    if (PG_ARGISNULL(1))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("the list of row groups must not be NULL"));

    int count;
    Table *table = table_of_descriptor(result.set->setDesc, result.store);
    TableReader *reader = reader_create(table, ARENA_NEW(result.arena, int64_t, SCAN_COUNTERS));
    reader_begin_pass(reader, (Quals){0}, NO_PARAMETERS);
    FileScan *scan = reader_start(reader, (FileList){&result.file, 1}, NULL);
    scan_open_file(scan, 0);
    const RowSpan *spans =
        spans_of(PG_GETARG_ARRAYTYPE_P(1), scan->batch.footer, result.path, &count);
    scan_visit(scan, spans, count);

    RowOutput *output = row_output_create(&reader->input, NULL, reader->context);
    for (TupleTableSlot *row; (row = row_output_next(output));)
        tuplestore_putvalues(result.set->setResult, table->layout.descriptor, row->tts_values,
                             row->tts_isnull);
    warn_of_missing_columns(table, &reader->files, NULL, false);
    return result_finish(&result);
}
