#include "engine/functions/text_forms.h"

#include "engine/functions/number_text.h"
#include "engine/functions/time_text.h"

Function writer_of(ValueType type) {
    if (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP)
        return (Function){time_as_iso_text, IS_COSTLY | IS_MONOTONIC};
    return (Function){type_is_exact(type) || type.id == TYPE_BOOL ? number_as_text : NULL,
                      IS_COSTLY};
}

Function reader_of(ValueType type, TimeZone *zone) {
    if (type.id == TYPE_DATE || type_is_timestamp(type))
        return (Function){time_of_iso_text, IS_COSTLY, zone};
    return (Function){type_is_exact(type) || type.id == TYPE_FLOAT8 ? number_of_text : NULL,
                      IS_COSTLY};
}
