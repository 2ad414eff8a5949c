#include "pg/inference/type_conflicts.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/host/host.h"

List *sightings_with(List *sightings, SqlType type, const char *path) {
    TypeSighting *sighting = NULL;
    ListCell *cell;
    foreach (cell, sightings)
        if (((TypeSighting *)lfirst(cell))->type == type.id)
            sighting = lfirst(cell);
    if (!sighting) {
        sighting = palloc0(sizeof *sighting);
        sighting->type = type.id;
        sightings = lappend(sightings, sighting);
    }
    if (sighting->file_count < NAMED_FILES)
        sighting->paths[sighting->file_count] = path;
    sighting->file_count++;
    return sightings;
}

static Oid widest_form_of(Oid type) {
    if (type == INT2OID || type == INT4OID || type == INT8OID)
        return NUMERICOID;
    return type == FLOAT4OID ? FLOAT8OID : type;
}

bool types_conflict(Oid a, Oid b) {
    Oid a_element = get_element_type(a), b_element = get_element_type(b);
    return OidIsValid(a_element) && OidIsValid(b_element) ? types_conflict(a_element, b_element)
                                                          : widest_form_of(a) != widest_form_of(b);
}

char *describe_conflict(List *sightings) {
    StringInfoData text;
    bool has_conflict = false;
    ListCell *cell;
    foreach (cell, sightings)
        has_conflict |= types_conflict(((TypeSighting *)linitial(sightings))->type,
                                       ((TypeSighting *)lfirst(cell))->type);
    if (!has_conflict)
        return NULL;
    initStringInfo(&text);
    foreach (cell, sightings) {
        const TypeSighting *sighting = lfirst(cell);
        appendStringInfo(&text, "%s%s in ", text.len ? "; " : "", format_type_be(sighting->type));
        for (int i = 0; i < Min(sighting->file_count, NAMED_FILES); i++)
            appendStringInfo(&text, "%s\"%s\"", i ? ", " : "",
                             printable_text(bytes_of_string(sighting->paths[i])));
        if (sighting->file_count > NAMED_FILES)
            appendStringInfo(&text, " and %d more", sighting->file_count - NAMED_FILES);
    }
    return text.data;
}
