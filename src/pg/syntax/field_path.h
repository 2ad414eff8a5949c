/*
 * A FieldPath is a way into a nested column by constant steps, as in ctx->'geo'->>'city', tags[1]
 * or (address).zip. This module recognises such expressions.
 */
#ifndef FDW_FIELD_PATH_H
#define FDW_FIELD_PATH_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

#include "engine/file/variant_field.h"

/* A longer expression is taken as a path of so many steps, with something else applied to it. */
#define MOST_FIELD_STEPS 16

typedef enum StepKind {
    STEP_JSON,         /* one of jsonb's SQL operators, or a subscript of jsonb */
    STEP_ATTRIBUTE,    /* of a composite type; its name is the key */
    STEP_ELEMENT,      /* of an array */
    STEP_ALL_ELEMENTS, /* of an array */
    STEP_ALL_IN_JSON   /* the elements of a JSON array */
} StepKind;

typedef struct FieldStep {
    StepKind kind;
    JsonStep to;
} FieldStep;

typedef struct FieldPath {
    const Var *column;
    int step_count;
    FieldStep steps[MOST_FIELD_STEPS];
    bool gives_text; /* it ends in ->> or #>> */
} FieldPath;

/* Returns whether a column of this type can have fields. */
bool type_has_fields(Oid type);

/* Returns false unless the expression is such a column, or a path into one. */
bool field_path_of(const Expr *expr, FieldPath *path);

/*
 * These return false, and change nothing, if the path is full or the key is not one to work with.
 */
bool field_path_add(FieldPath *path, FieldStep step);
bool field_path_add_key(FieldPath *path, StepKind kind, const char *key, size_t size);

bool field_path_has_step_to_all(const FieldPath *path);
bool field_paths_equal(const FieldPath *a, const FieldPath *b);

#endif
