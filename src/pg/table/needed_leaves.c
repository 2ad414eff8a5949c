#include "pg/table/needed_leaves.h"

#include "pg/table/shape_steps.h"

/* What a leaf costs to read, roughly, in bytes for each row. */
#define COST_OF_STRING 24
#define COST_FACTOR_OF_REPETITION 8

static void mark_all(const Shape *shape, uint8_t *is_needed) {
    if (shape && shape->kind == SHAPE_SCALAR)
        is_needed[shape->node->first_leaf] = true;
    for (int i = 0; shape && i < shape->child_count; i++)
        mark_all(&shape->children[i], is_needed);
}

/* Returns the cost of the cheapest leaf under a shape. One that is read anyway is free. */
static double least_cost(const Shape *shape, const uint8_t *is_needed, int *child) {
    const SchemaNode *leaf = shape->node;
    if (shape->kind == SHAPE_SCALAR)
        return is_needed[leaf->first_leaf]
                   ? 0
                   : (leaf_width(leaf) ? (double)leaf_width(leaf) : COST_OF_STRING) *
                         (1 + COST_FACTOR_OF_REPETITION * leaf->max_repetition);
    double least = 0;
    for (int i = 0, unused; i < shape->child_count; i++) {
        double cost = least_cost(&shape->children[i], is_needed, &unused);
        if (i == 0 || cost < least) {
            least = cost;
            *child = i;
        }
    }
    return least;
}

/* Marks what any part of a map or a variant needs beside itself. */
static void mark_frame(ShapePlace at, uint8_t *is_needed) {
    if (at.is_variant) {
        mark_all(shape_field(at.shape, "value"), is_needed);
        if (at.shape->kind == SHAPE_VARIANT)
            mark_all(shape_field(at.shape, "metadata"), is_needed);
    } else if (at.shape->kind == SHAPE_MAP) {
        mark_all(at.shape->children, is_needed);
    }
}

/* Marks as little as keeps the kind of each value, the length of a list, and a scalar. */
static void mark_some(ShapePlace at, uint8_t *is_needed) {
    const Shape *shape = at.shape;
    mark_frame(at, is_needed);
    if (at.is_variant && shape_field(shape, "typed_value"))
        shape = shape_field(shape, "typed_value");
    else if (at.is_variant && shape_field(shape, "value"))
        return;
    if (shape->kind == SHAPE_SCALAR || shape->kind == SHAPE_ENTRY || shape->child_count == 0 ||
        (at.is_variant && shape == at.shape)) {
        mark_all(shape, is_needed);
        return;
    }
    int child = shape->child_count - 1;
    if (shape->kind == SHAPE_STRUCT)
        least_cost(shape, is_needed, &child);
    at.shape = &shape->children[child];
    at.is_variant |= at.shape->kind == SHAPE_VARIANT;
    mark_some(at, is_needed);
}

static void mark_use(const Shape *shape, const FieldUse *use, bool marks_some, uint8_t *is_needed) {
    ShapePlace at = shape_place_at(shape);
    StepOutcome outcome = ARRIVES;
    for (int i = 0; i < use->path.step_count && outcome == ARRIVES; i++) {
        mark_frame(at, is_needed);
        outcome = shape_take_step(&at, &use->path.steps[i]);
    }
    if (outcome == CANNOT_TELL || (outcome == ARRIVES && use->needs_whole))
        mark_all(at.shape, is_needed);
    else if (marks_some)
        mark_some(at, is_needed);
}

/* Any leaf will do for some uses. They come last, and so can take one that the others need. */
void mark_needed_leaves(const Shape *shape, List *uses, uint8_t *is_needed) {
    ListCell *cell;
    if (!uses)
        mark_all(shape, is_needed);
    foreach (cell, uses)
        mark_use(shape, lfirst(cell), false, is_needed);
    foreach (cell, uses)
        mark_use(shape, lfirst(cell), true, is_needed);
}
