#include "pg/table/table.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "foreign/foreign.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "base/letter_case.h"
#include "pg/host/error_trap.h"
#include "pg/host/host.h"

List *live_attributes(TupleDesc descriptor) {
    List *attributes = NIL;
    for (int i = 0; i < descriptor->natts; i++)
        if (!TupleDescAttr(descriptor, i)->attisdropped &&
            !is_virtual_column(TupleDescAttr(descriptor, i)))
            attributes = lappend_int(attributes, i + 1);
    return attributes;
}

static void require_type_with_unit(const TableColumn *column) {
    Oid element = get_base_element_type(column->declared.id);
    Oid type = getBaseType(OidIsValid(element) ? element : column->declared.id);
    if (type != DATEOID && type != TIMEOID && type != TIMESTAMPOID && type != TIMESTAMPTZOID &&
        type != INTERVALOID)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" has the option \"unit\", but is of type %s", column->name,
                       sql_type_name(column->declared)),
                errhint("Declare it as date, time, timestamp, timestamptz or interval."));
}

static TableColumn describe_column(const Table *table, AttrNumber number) {
    Form_pg_attribute attribute = TupleDescAttr(table->layout.descriptor, number - 1);
    ColumnOptions options = column_options_from(
        OidIsValid(table->relation) ? GetForeignColumnOptions(table->relation, number) : NIL);
    SqlType declared = {attribute->atttypid, attribute->atttypmod};
    const char *name = NameStr(attribute->attname);
    TableColumn column = {
        .attribute = number,
        .name = name,
        .name_in_file = text_as_utf8(options.column_name ? options.column_name : name),
        .place_in_file = options.column_index,
        .states_name = options.column_name != NULL,
        .source = options.source,
        .unit = options.unit,
        .refuses_rounding =
            options.inferred_as && strcmp(options.inferred_as, sql_type_name(declared)) == 0,
        .declared = declared,
        .base = sql_type_base(declared)};
    if (column.unit)
        require_type_with_unit(&column);
    return column;
}

static void check_null(void *column) {
    domain_check(0, true, ((TableColumn *)column)->declared.id, NULL, NULL);
}

/* The planner relies on NOT NULL and on a partition's bounds, which a new NULL would break. */
static bool is_trusted_not_null(const Table *table, const TableColumn *column) {
    Bitmapset *keys = NULL;
    if (!OidIsValid(table->relation))
        return false;
    Relation opened = table_open(table->relation, AccessShareLock);
    pull_varattnos((Node *)RelationGetPartitionQual(opened), 1, &keys);
    bool is_trusted = TupleDescAttr(RelationGetDescr(opened), column->attribute - 1)->attnotnull ||
                      bms_is_member(column->attribute - FirstLowInvalidHeapAttributeNumber, keys);
    table_close(opened, NoLock);
    return is_trusted;
}

void table_set_on_error(Table *table, OnError on_error) {
    table->options.on_error = on_error;
    for (int i = 0; on_error != ON_ERROR_FAIL && i < table->attribute_count; i++) {
        TableColumn *column = &table->columns[i];
        if (type_has_constraints(column->declared.id))
            column->null_refusal = trap_error_in_subtransaction(check_null, column);
        column->is_screened = on_error == ON_ERROR_SKIP ||
                              (!column->null_refusal && !is_trusted_not_null(table, column));
    }
}

static Table *create_table(Oid relation, TupleDesc descriptor, TableOptions options, Store *store,
                           List *attributes, EState *estate) {
    int count = list_length(attributes);
    Table *table = palloc(sizeof *table);
    *table = (Table){.layout = batch_layout_of(descriptor, attributes, estate),
                     .context = CurrentMemoryContext,
                     .relation = relation,
                     .options = options,
                     .store = store,
                     .columns = palloc(count * sizeof(TableColumn)),
                     .attribute_count = count,
                     .was_found = palloc0(count),
                     .casts = {CurrentMemoryContext},
                     .omissions = {CurrentMemoryContext}};
    for (int i = 0; i < count; i++) {
        table->columns[i] = describe_column(table, table->layout.attributes[i]);
        table->layout.types[i] = value_type_in_unit(table->columns[i].base, table->columns[i].unit);
    }
    table_set_on_error(table, options.on_error);
    return table;
}

Table *table_of_relation(Oid relation, Store *store, List *attributes, EState *estate) {
    /* The executor does not open the table of an aggregate node, so a worker has no lock yet. */
    Relation opened = table_open(relation, AccessShareLock);
    TupleDesc descriptor = CreateTupleDescCopy(RelationGetDescr(opened));
    table_close(opened, NoLock);
    return create_table(relation, descriptor,
                        table_options_from(GetForeignTable(relation)->options), store, attributes,
                        estate);
}

List *attributes_of(Oid relation) {
    Relation opened = table_open(relation, AccessShareLock);
    List *attributes = live_attributes(RelationGetDescr(opened));
    table_close(opened, NoLock);
    return attributes;
}

List *attributes_to_read(Oid relation, List *used) {
    return table_options_from(GetForeignTable(relation)->options).on_error == ON_ERROR_SKIP
               ? list_union_int(used, attributes_of(relation))
               : used;
}

Table *table_for_query(Oid relation, Store *store, List *attributes, EState *estate) {
    Table *table =
        table_of_relation(relation, store, attributes_to_read(relation, attributes), estate);
    table->layout.output_count = list_length(attributes);
    for (int i = table->layout.output_count; i < table->attribute_count; i++)
        table->was_found[i] = true;
    return table;
}

Table *table_of_descriptor(TupleDesc descriptor, Store *store) {
    return create_table(InvalidOid, CreateTupleDescCopy(descriptor), table_options_from(NIL), store,
                        live_attributes(descriptor), NULL);
}

/* Finds the column whose long name starts with `name`, which PostgreSQL may have truncated. */
static const SchemaNode *find_by_cut_name(Bytes name, const Schema *schema, Place place) {
    const SchemaNode *found = NULL;
    FOR_EACH_CHILD (child, schema->nodes) {
        if (child->name.size < NAMEDATALEN || !bytes_start_with(child->name, name))
            continue;
        if (found)
            host_fail(FAIL_AMBIGUOUS, place, "several long column names start with \"%s\"",
                      (const char *)name.data);
        found = child;
    }
    return found;
}

/*
 * Finds a column by its column_index. If column_name is set too, the name must match, which guards
 * against a file whose columns are in another order.
 */
static const SchemaNode *find_by_place(const TableColumn *column, const Schema *schema,
                                       const char *file) {
    bool has_name_elsewhere = false;
    int place = 0;
    FOR_EACH_CHILD (child, schema->nodes) {
        bool has_name = caseless_equal(child->name, column->name_in_file);
        if (place++ == column->place_in_file && (has_name || !column->states_name))
            return child;
        has_name_elsewhere |= has_name;
    }
    if (column->states_name && has_name_elsewhere)
        ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                errmsg("column \"%s\" is not at column_index %d in %s",
                       printable_text(column->name_in_file), column->place_in_file,
                       describe_place(place_of_file(file))),
                errhint("Make a table for each order of columns."));
    return NULL;
}

const SchemaNode *table_find_in_file(const TableColumn *column, Schema *schema, const char *file) {
    if (column->source != SOURCE_DATA)
        return NULL;
    if (column->place_in_file != ABSENT)
        return find_by_place(column, schema, file);
    const SchemaNode *node = schema_find_column(schema, column->name_in_file, place_of_file(file));
    bool may_be_cut = strlen(column->name) >= NAMEDATALEN - MAX_MULTIBYTE_CHAR_LEN &&
                      bytes_equal(column->name_in_file, bytes_of_string(column->name));
    return node || !may_be_cut
               ? node
               : find_by_cut_name(column->name_in_file, schema, place_of_file(file));
}

ErrorData *table_column_try(const TableColumn *column, const char *file, void (*make)(void *),
                            void *argument) {
    bool needs_rollback = column->is_screened && column->declared.id >= FirstGenbkiObjectId;
    ErrorData *error = (needs_rollback ? trap_error_in_subtransaction : trap_error)(make, argument);
    if (error)
        error_add_place(error, table_column_place(column, file));
    if (error && !(column->is_screened && error_is_misfit(error)))
        ReThrowError(error);
    return error;
}

static bool is_plain_numeric(const Table *table, int column) {
    return table->layout.types[column].is_loose && table->columns[column].base.typmod < 0;
}

void table_fit_numerics(Table *table, Schema *schema, const char *file) {
    table->matched_snapshot = NULL;
    for (int i = 0; i < table->attribute_count; i++) {
        const SchemaNode *node = is_plain_numeric(table, i)
                                     ? table_find_in_file(&table->columns[i], schema, file)
                                     : NULL;
        ValueType natural =
            node && node_is_scalar(node) ? natural_type(node) : type_of(TYPE_OPAQUE);
        if (!type_is_exact(natural))
            continue;
        table->layout.types[i] = common_decimal(
            table->columns[i].is_fitted ? table->layout.types[i] : natural, natural, 0, true);
        table->columns[i].is_fitted = true;
    }
}

List *table_numeric_fits(const Table *table) {
    List *fits = NIL;
    for (int i = 0; i < table->attribute_count; i++)
        if (is_plain_numeric(table, i))
            fits = lappend(fits, list_make3_int(table->columns[i].attribute,
                                                table->layout.types[i].precision,
                                                table->layout.types[i].scale));
    return fits;
}

void table_apply_numeric_fits(Table *table, List *fits) {
    ListCell *cell;
    foreach (cell, fits) {
        List *fit = lfirst(cell);
        int column = table->layout.column_of_attribute[linitial_int(fit) - 1];
        if (column != ABSENT)
            table->layout.types[column] = decimal_type(lsecond_int(fit), lthird_int(fit), true);
    }
}
