/* Keeps the state of scopes in one map, from a hash of what is asked to a number. */
#include "probes/scopes.h"

#include "base/map.h"

enum question { SCOPE_OF_HANDLE, GROUP_OF_SCOPE, SCOPE_OF_THREAD, UNIT_OF_SCOPE, VALUE_OF_SLOT };

struct answer {
    uint64_t key, value;
};

struct probe_scopes {
    struct map answers;
    uint64_t last_scope;
};

struct probe_scopes *probe_scopes_new(void)
{
    struct probe_scopes *scopes = g_new(struct probe_scopes, 1);
    *scopes = (struct probe_scopes){MAP_OF(struct answer), 0};
    return scopes;
}

void probe_scopes_free(struct probe_scopes *scopes)
{
    map_clear(&scopes->answers);
    g_free(scopes);
}

static uint64_t key_of(enum question question, const struct probe_type *type, uint64_t about)
{
    return key_of_two(question << 16 | type->number, about);
}

static uint64_t get(const struct probe_scopes *scopes, uint64_t key)
{
    const struct answer *answer = map_find(&scopes->answers, key);
    return answer ? answer->value : 0;
}

static void set(struct probe_scopes *scopes, uint64_t key, uint64_t value)
{
    ((struct answer *)map_insert(&scopes->answers, key))->value = value;
}

void probe_scopes_create(struct probe_scopes *scopes, const struct probe_type *type,
                         uint64_t handle, uint64_t shares)
{
    uint64_t partner = shares ? get(scopes, key_of(SCOPE_OF_HANDLE, type, shares)) : 0;
    uint64_t scope = ++scopes->last_scope;
    set(scopes, key_of(SCOPE_OF_HANDLE, type, handle), scope);
    set(scopes, key_of(GROUP_OF_SCOPE, type, scope),
        partner ? get(scopes, key_of(GROUP_OF_SCOPE, type, partner)) : scope);
}

void probe_scopes_enter(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                        uint64_t handle)
{
    uint64_t key = key_of(SCOPE_OF_HANDLE, type, handle);
    if (handle && !get(scopes, key))
        probe_scopes_create(scopes, type, handle, 0);
    set(scopes, key_of(SCOPE_OF_THREAD, type, tid), get(scopes, key));
}

static uint64_t scope_of(const struct probe_scopes *scopes, const struct probe_type *type,
                         uint32_t tid)
{
    return type->scope ? get(scopes, key_of(SCOPE_OF_THREAD, type->scope, tid)) : 0;
}

uint64_t probe_scopes_space(const struct probe_scopes *scopes, const struct probe_type *type,
                            uint32_t tid)
{
    uint64_t scope = scope_of(scopes, type, tid);
    return scope && type->is_shared ? get(scopes, key_of(GROUP_OF_SCOPE, type->scope, scope))
                                    : scope;
}

void probe_scopes_select(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                         uint64_t unit)
{
    set(scopes, key_of(UNIT_OF_SCOPE, type, scope_of(scopes, type, tid)), unit);
}

uint64_t probe_scopes_selected(const struct probe_scopes *scopes, const struct probe_type *type,
                               uint32_t tid)
{
    return get(scopes, key_of(UNIT_OF_SCOPE, type, scope_of(scopes, type, tid)));
}

static uint64_t slot_key(const struct probe_scopes *scopes, const struct probe_type *type,
                         uint32_t tid, struct slot slot)
{
    uint64_t scope = scope_of(scopes, type, tid);
    return key_of_two(key_of_two(key_of(VALUE_OF_SLOT, type, scope), slot.unit), slot.number);
}

void probe_scopes_bind(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                       struct slot slot, uint64_t value)
{
    set(scopes, slot_key(scopes, type, tid, slot), value);
}

uint64_t probe_scopes_bound(const struct probe_scopes *scopes, const struct probe_type *type,
                            uint32_t tid, struct slot slot)
{
    return get(scopes, slot_key(scopes, type, tid, slot));
}
