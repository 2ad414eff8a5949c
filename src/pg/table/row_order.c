#include "pg/table/row_order.h"

#include "parser/scansup.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/host/host.h"
#include "pg/values/collation.h"
#include "pg/values/datum.h"
#include "storage/paths/path_list.h"

static AttrNumber attribute_named(Oid relation, const char *name) {
    AttrNumber attribute = get_attnum(relation, name);
    if (attribute <= 0)
        attribute =
            get_attnum(relation, downcase_truncate_identifier(name, (int)strlen(name), false));
    if (attribute <= 0)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("option \"sorted\" of foreign table \"%s\" names column \"%s\", which does "
                       "not exist",
                       get_rel_name(relation), name));
    return attribute;
}

/* Writers sort text by its bytes. */
static bool files_can_be_sorted_by(Oid relation, AttrNumber attribute) {
    Oid type, collation;
    int32 typmod;
    get_atttypetypmodcoll(relation, attribute, &type, &typmod, &collation);
    return OidIsValid(lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr) &&
           (!OidIsValid(collation) || collation_orders_bytes(collation));
}

List *sorted_attributes(Oid relation, const char *option) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    char *spaced = pstrdup(option);
    bool is_quoted = false;
    for (char *at = spaced; *at; at++) {
        is_quoted ^= *at == '"';
        if (*at == ',' && !is_quoted)
            *at = ' ';
    }
    PathList names;
    List *attributes = NIL;
    path_list_split(spaced, &memory, &names);
    bool is_usable = true;
    for (int i = 0; i < names.count; i++) {
        AttrNumber attribute = attribute_named(relation, names.paths[i]);
        is_usable = is_usable && files_can_be_sorted_by(relation, attribute);
        if (is_usable)
            attributes = list_append_unique_int(attributes, attribute);
    }
    return attributes;
}

RowOrder row_order_by(TupleDesc descriptor, List *attributes) {
    int count = list_length(attributes);
    RowOrder order = {count, palloc(count * sizeof(SortSupportData)), palloc(count * sizeof(Oid)),
                      .last_keys = palloc(count * sizeof(NullableDatum)),
                      .last_key_memory = scratch_in(arena_of(CurrentMemoryContext))};
    for (int i = 0; i < count; i++) {
        Form_pg_attribute attribute = TupleDescAttr(descriptor, list_nth_int(attributes, i) - 1);
        order.keys[i] = (SortSupportData){.ssup_cxt = CurrentMemoryContext,
                                          .ssup_collation = attribute->attcollation,
                                          .ssup_attno = attribute->attnum};
        order.operators[i] = lookup_type_cache(attribute->atttypid, TYPECACHE_LT_OPR)->lt_opr;
        PrepareSortSupportFromOrderingOp(order.operators[i], &order.keys[i]);
    }
    return order;
}

static NullableDatum key_of(const TupleTableSlot *row, SortSupport key) {
    return (NullableDatum){row->tts_values[key->ssup_attno - 1],
                           row->tts_isnull[key->ssup_attno - 1]};
}

int row_order_compare(const RowOrder *order, const TupleTableSlot *row,
                      const TupleTableSlot *other) {
    int sign = 0;
    for (int i = 0; i < order->key_count && sign == 0; i++) {
        NullableDatum a = key_of(row, &order->keys[i]),
                      b = other ? key_of(other, &order->keys[i]) : order->last_keys[i];
        sign = ApplySortComparator(a.value, a.isnull, b.value, b.isnull, &order->keys[i]);
    }
    return sign;
}

void row_order_remember(RowOrder *order, const TupleTableSlot *row) {
    scratch_reset(&order->last_key_memory);
    for (int i = 0; i < order->key_count; i++) {
        Form_pg_attribute attribute =
            TupleDescAttr(row->tts_tupleDescriptor, order->keys[i].ssup_attno - 1);
        NullableDatum *key = &order->last_keys[i];
        *key = key_of(row, &order->keys[i]);
        if (!key->isnull && !attribute->attbyval)
            key->value = datum_copied(key->value, attribute->attlen, &order->last_key_memory);
    }
    order->has_last_row = true;
}
