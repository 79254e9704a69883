/* Says which of the objects that are left can be judged, and where they lie. */
#include "probes/counted.h"
#include "probes/coverage.h"
#include "probes/lives.h"

/* Where releases may have gone unseen, a survivor proves nothing. The run has a gap for that. */
static bool can_be_judged(const struct probed *probed, const struct probed_object *object)
{
    const struct type_state *state = &probed->probes->types[object->type];
    if (object->is_uncounted && counted_is_number(probed, type_of(probed, object), object->value))
        return false;
    return !state->is_unsound && (!state->is_inlined || (state->has_counts && object->has_block));
}

void probed_drop_the_doubted(struct probed *probed)
{
    coverage_check_types(probed->probes);
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        g_array_append_vals(names, &object->name, object->is_live);
    for (unsigned i = 0; i < names->len; i++) {
        struct probed_object *object =
            map_find(&probed->objects, g_array_index(names, uint64_t, i));
        if (!can_be_judged(probed, object))
            lives_end(probed, object, NULL, 0);
        else if (object->is_doubted || counted_was_freed(probed, object))
            counted_give_up(probed, object, NULL);
    }
}

GArray *probed_addresses(const struct probed *probed)
{
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        if (object->is_live && object->name == object->value &&
            type_of(probed, object)->model == MODEL_COUNTED)
            g_array_append_val(addresses, object->value);
    return addresses;
}
