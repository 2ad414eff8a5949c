#include "pg/table/field_binding.h"

#include "pg/table/shape_steps.h"
#include "pg/values/json_value.h"

static const ColumnBinding BY_HOST = {BOUND_TO_HOST};

/* What following a field's path through one file's shape has found. */
typedef struct Route {
    ShapePlace at;
    StepOutcome outcome;
    int steps_taken;
    const Shape *parent;     /* of `at.shape`, or NULL at the top */
    const Shape *collection; /* the one list or map on the way, or NULL */
    const Shape *variant;    /* the VARIANT on the way, or NULL */
    Pick pick;
} Route;

typedef struct FieldBinder {
    const BindContext *context;
    const FieldColumn *field;
    ValueType type;
    TimeZone *zone;
    Route route;
} FieldBinder;

ColumnBinding field_bind_null(ValueType type) {
    return (ColumnBinding){BOUND_TO_CONSTANT,
                           .constant = {scalar_placeholder(type_form(type)), FLAG_NULL}};
}

void binding_add_leaf(ColumnBinding *binding, const SchemaNode *leaf, Scratch *memory) {
    int *leaves = SCRATCH_ARRAY(memory, int, binding->leaf_count + 1);
    for (int i = 0; i < binding->leaf_count; i++)
        leaves[i] = binding->leaves[i];
    leaves[binding->leaf_count++] = leaf->first_leaf;
    binding->leaves = leaves;
}

/* Notes which entry a step into a list or a map takes. Returns false if a Pick cannot do that. */
static bool choose_entry(Route *route, const Shape *collection, const FieldStep *step) {
    if (route->collection)
        return false;
    route->collection = collection;
    route->pick.filled_level = collection->filled_level;
    if (collection->kind == SHAPE_MAP && collection->child_count == 2) {
        route->pick.entry = PICK_BY_KEY;
        return map_key_for(collection, step->to.key, &route->pick.key);
    }
    route->pick.entry = step->to.has_index ? PICK_BY_INDEX : PICK_FIRST;
    route->pick.index = step->to.index;
    return true;
}

static Route route_of(const FieldPath *path, const Shape *shape) {
    Route route = {shape_place_at(shape)};
    for (; route.outcome == ARRIVES; route.steps_taken++) {
        const Shape *from = route.at.shape;
        route.variant = from->kind == SHAPE_VARIANT ? from : route.variant;
        if (route.steps_taken == path->step_count)
            break;
        const FieldStep *step = &path->steps[route.steps_taken];
        if ((route.outcome = shape_take_step(&route.at, step)) != ARRIVES)
            break;
        route.parent = route.variant ? shape_field(from, "typed_value") : from;
        if ((from->kind == SHAPE_LIST || from->kind == SHAPE_MAP) &&
            !choose_entry(&route, from, step))
            route.outcome = CANNOT_TELL;
    }
    return route;
}

/* Returns the leaf under a shape that has the fewest lists above it. */
static const SchemaNode *least_repeated_leaf(const Shape *shape) {
    const SchemaNode *best = shape->kind == SHAPE_SCALAR ? shape->node : NULL;
    for (int i = 0; i < shape->child_count; i++) {
        const SchemaNode *leaf = least_repeated_leaf(&shape->children[i]);
        best = !best || leaf->max_repetition < best->max_repetition ? leaf : best;
    }
    return best;
}

/* Completes a binding to a leaf, which is a pick unless each row has just its one value there. */
static ColumnBinding at_leaf(const FieldBinder *binder, ColumnBinding binding,
                             const SchemaNode *leaf) {
    const Route *route = &binder->route;
    Scratch *memory = binder->context->memory;
    if (route->collection && leaf->max_repetition != 1)
        return BY_HOST;
    binding.kind =
        !route->collection && binding.pick.gives == PICK_VALUE ? BOUND_TO_LEAF : BOUND_TO_PICK;
    binding.node = leaf;
    if (route->collection && binding.pick.entry == PICK_BY_KEY &&
        route->collection->children->node != leaf)
        binding_add_leaf(&binding, route->collection->children->node, memory);
    binding_add_leaf(&binding, leaf, memory);
    return binding;
}

static ColumnBinding by_levels(const FieldBinder *binder, const SchemaNode *leaf, Pick pick) {
    return at_leaf(binder, (ColumnBinding){.conversion.type = binder->type, .pick = pick}, leaf);
}

/* Makes a binding that reads a leaf's values, with neither a cast nor a function yet. */
static ColumnBinding of_values(const FieldBinder *binder, const SchemaNode *leaf,
                               Conversion conversion) {
    Pick pick = binder->route.pick;
    pick.gives = binder->type.is_list ? PICK_ELEMENTS : PICK_VALUE;
    pick.present_level = pick.doubtful_level =
        binder->type.is_list ? binder->route.collection->present_level : leaf->max_definition;
    return (ColumnBinding){.conversion = conversion, .keeps_nulls = true, .pick = pick};
}

static Conversion conversion_in_json(const FieldBinder *binder, const SchemaNode *leaf) {
    BindContext context = *binder->context;
    /* A variant says for itself which of its values are text. */
    context.text.binary_as_text &= !binder->route.variant;
    SqlType type = sql_type_of(natural_type_with(leaf, context.text.binary_as_text));
    return leaf_maker_for(&context, leaf, type, type, value_type_of(type)).conversion;
}

/*
 * Only PostgreSQL can get the field from this leaf's value. But that value decides it, so the field
 * is deferred by the leaf's dictionary entries, and PostgreSQL runs once for each.
 */
static ColumnBinding by_host_for_each_entry(const FieldBinder *binder, const SchemaNode *leaf) {
    const Route *route = &binder->route;
    FieldReading reading = binder->field->reading;
    if (route->collection || binder->type.is_list ||
        (route->at.is_in_json && (reading == READ_PRESENCE || reading == READ_LENGTH)))
        return BY_HOST;
    ColumnBinding binding = of_values(binder, leaf, conversion_in_json(binder, leaf));
    binding.keeps_nulls =
        reading == READ_PRESENCE && binder->field->path.step_count == route->steps_taken;
    return at_leaf(binder, binding, leaf);
}

static ColumnBinding bind_json_scalar(const FieldBinder *binder, const SchemaNode *leaf) {
    FieldReading reading = binder->field->reading;
    ValueType type = element_type_of(binder->type);
    ColumnBinding binding = of_values(binder, leaf, conversion_in_json(binder, leaf));
    ValueType stored = binding.conversion.type;
    JsonReading how = json_reading_for(reading, stored, type, binder->zone);
    if (reading == READ_TEXT && type.id == TYPE_TEXT && stored.id == TYPE_FLOAT8)
        how.instead_of_cast = (Function){json_text_of_doubles};
    if (how.is_always_null || leaf->meaning.kind == LOGICAL_ALWAYS_NULL)
        return field_bind_null(binder->type);
    binding.has_cast_kernel = how.has_cast_kernel;
    binding.instead_of_cast = how.instead_of_cast;
    binding.refuses_rounding = stored.id == TYPE_DECIMAL && type_is_integer(type);
    binding.keeps_nulls = how.has_cast_kernel || how.instead_of_cast.kernel;
    return at_leaf(binder, binding, leaf);
}

static ColumnBinding bind_declared_scalar(const FieldBinder *binder, const SchemaNode *leaf) {
    SqlType type = binder->field->type;
    if (leaf->meaning.kind == LOGICAL_ALWAYS_NULL)
        return binder->type.is_list ? BY_HOST : field_bind_null(binder->type);
    LeafMaker maker =
        leaf_maker_for(binder->context, leaf, type, type, element_type_of(binder->type));
    ColumnBinding binding = of_values(binder, leaf, maker.conversion);
    binding.has_cast_kernel = maker.has_cast_kernel;
    binding.keeps_nulls = maker.has_cast_kernel || maker.cast->keeps_nulls;
    binding.refuses_rounding = maker.refuses_rounding;
    return at_leaf(binder, binding, leaf);
}

/* In JSON a field is there, if only as a JSON null, wherever the value that holds it is. */
static uint8_t level_of_presence(const Route *route) {
    if (!route->at.is_in_json)
        return route->at.shape->present_level;
    return GREATER(route->parent->present_level, route->parent->filled_level);
}

static ColumnBinding bind_presence(const FieldBinder *binder) {
    const Route *route = &binder->route;
    Pick pick = route->pick;
    pick.gives = PICK_PRESENCE;
    pick.present_level = pick.doubtful_level = level_of_presence(route);
    const Shape *under = route->at.is_in_json && route->parent == route->collection
                             ? route->parent
                             : route->at.shape;
    return by_levels(binder, least_repeated_leaf(under), pick);
}

/* jsonb_array_length() fails for a JSON null. */
static ColumnBinding bind_length(const FieldBinder *binder) {
    const Route *route = &binder->route;
    const Shape *list = route->at.shape;
    if (list->kind != SHAPE_LIST || route->collection)
        return BY_HOST;
    return by_levels(binder, least_repeated_leaf(list),
                     (Pick){PICK_FIRST, PICK_LENGTH, .present_level = list->present_level,
                            .filled_level = list->filled_level,
                            .doubtful_level = level_of_presence(route)});
}

/* Returns what the shredded part of a variant gives, where a path ends at it. */
static ColumnBinding bind_shredded(const FieldBinder *binder, const Shape *typed) {
    if (binder->field->reading == READ_PRESENCE)
        return by_levels(binder, least_repeated_leaf(typed),
                         (Pick){PICK_FIRST, PICK_PRESENCE, .present_level = typed->present_level,
                                .doubtful_level = typed->present_level});
    if (typed->kind == SHAPE_SCALAR)
        return bind_json_scalar(binder, typed->node);
    return binder->field->reading == READ_VALUE ? field_bind_null(binder->type) : BY_HOST;
}

static ColumnBinding bind_in_variant(const FieldBinder *binder) {
    const Route *route = &binder->route;
    const FieldPath *path = &binder->field->path;
    Scratch *memory = binder->context->memory;
    const Shape *typed = shape_field(route->at.shape, "typed_value"),
                *binary = shape_field(route->at.shape, "value"),
                *metadata = shape_field(route->variant, "metadata");
    if (route->collection || binder->field->reading == READ_LENGTH ||
        binder->field->reading == READ_DECLARED)
        return BY_HOST;
    ColumnBinding binding = route->outcome == ARRIVES && typed ? bind_shredded(binder, typed)
                                                               : field_bind_null(binder->type);
    if (binding.kind == BOUND_TO_HOST || !binary)
        return binding;
    if (binding.kind == BOUND_TO_CONSTANT)
        binding = (ColumnBinding){BOUND_TO_VARIANT};

    JsonStep *steps = SCRATCH_ARRAY(memory, JsonStep, path->step_count);
    int count = 0;
    for (int i = route->steps_taken;
         i < path->step_count && path->steps[i].kind != STEP_ALL_IN_JSON; i++)
        steps[count++] = path->steps[i].to;
    VariantField *field = SCRATCH_ARRAY(memory, VariantField, 1);
    *field = (VariantField){steps, count, binder->field->reading, binder->context->text};
    binding.variant = field;
    binding_add_leaf(&binding, metadata->node, memory);
    binding_add_leaf(&binding, binary->node, memory);
    return binding;
}

/* For "-> 0", a JSON null counts as an array of itself, so a NULL list has a first element. */
static bool may_index_json_null(const FieldColumn *field) {
    for (int i = 0; i < field->path.step_count; i++)
        if (field->path.steps[i].kind == STEP_JSON && !field->path.steps[i].to.key.data)
            return field->reading == READ_PRESENCE || field->reading == READ_LENGTH;
    return false;
}

ColumnBinding field_bind(const BindContext *context, const FieldColumn *field, const Shape *shape,
                         BatchLayout *layout) {
    FieldBinder binder = {context, field, layout->types[field->column], &layout->zone,
                          route_of(&field->path, shape)};
    const Route *route = &binder.route;
    const Shape *end = route->at.shape;
    bool is_at_variant = route->outcome == ARRIVES && end == route->variant;
    if (may_index_json_null(field) || end->kind == SHAPE_ENTRY)
        return BY_HOST;
    if (route->outcome == CANNOT_TELL)
        return end->kind == SHAPE_SCALAR ? by_host_for_each_entry(&binder, end->node) : BY_HOST;
    if (route->variant && !(is_at_variant && field->reading == READ_PRESENCE))
        return bind_in_variant(&binder);
    if (route->outcome == FINDS_NOTHING)
        return field_bind_null(binder.type);

    if (field->reading == READ_DECLARED)
        return end->kind == SHAPE_SCALAR ? bind_declared_scalar(&binder, end->node) : BY_HOST;
    if (end->kind == SHAPE_SCALAR && !route->at.is_in_json &&
        (field->reading != READ_PRESENCE || !route->parent))
        return by_host_for_each_entry(&binder, end->node);
    if (field->reading == READ_PRESENCE)
        return bind_presence(&binder);
    if (field->reading == READ_LENGTH)
        return bind_length(&binder);
    if (end->kind == SHAPE_SCALAR)
        return bind_json_scalar(&binder, end->node);
    return field->reading == READ_VALUE ? field_bind_null(binder.type) : BY_HOST;
}
