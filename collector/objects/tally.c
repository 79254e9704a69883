/*
 * Keeps tallies and balances. A tally is sorted, so that equal ones hash alike and are stored once
 * with a count.
 */
#include "objects/tally.h"

#include "objects/packed.h"
#include "objects/sites.h"
#include "objects/tally.sql.h"

#include <string.h>

/* For each type, and apart for balanced and over-released tallies. */
enum { MOST_BALANCES = 2048, MOST_BALANCE_CELLS = 65536 };

enum { QUOTA_STEPS = 8, REMEMBERED_REFUSALS = 4096 };

struct cell {
    uint64_t column; /* the stack, then 1 for releases */
    uint64_t count;
};

struct tally {
    struct balance *balance; /* the row that it was counted in */
    bool is_closed;
    uint32_t length, capacity;
    struct cell cells[];
};

struct balance {
    uint32_t id;
    bool changed;
    const char *type;
    struct tally *tally;
    uint64_t count;
};

struct quota {
    uint64_t key;
    uint32_t rows, cells;
};

struct refusal {
    uint64_t hash, times;
};

struct balances {
    struct map by_hash, quotas;
    GPtrArray *changed;
    struct refusal *refusals; /* by hash, the latest of each slot; NULL until a quota is used up */
};

struct balances *balances_new(void)
{
    struct balances *balances = g_new(struct balances, 1);
    *balances =
        (struct balances){MAP_OF(struct named), MAP_OF(struct quota), g_ptr_array_new(), NULL};
    return balances;
}

void balances_free(struct balances *balances)
{
    MAP_EACH (struct named, entry, &balances->by_hash) {
        struct balance *balance = entry->value;
        g_free(balance->tally);
        g_free(balance);
    }
    map_clear(&balances->by_hash);
    map_clear(&balances->quotas);
    g_ptr_array_unref(balances->changed);
    g_free(balances->refusals);
    g_free(balances);
}

static size_t tally_size(uint32_t cells)
{
    return sizeof(struct tally) + cells * sizeof(struct cell);
}

static uint32_t position_of(const struct tally *tally, uint64_t column)
{
    uint32_t low = 0, high = tally->length;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (tally->cells[middle].column < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void count_call(struct object *object, uint64_t column)
{
    if (!object->tally) {
        object->tally = g_malloc0(tally_size(2));
        object->tally->capacity = 2;
    }
    struct tally *tally = object->tally;
    uint32_t at = position_of(tally, column);
    if (at == tally->length || tally->cells[at].column != column) {
        if (tally->length == tally->capacity) {
            tally->capacity *= 2;
            tally = object->tally = g_realloc(tally, tally_size(tally->capacity));
        }
        memmove(tally->cells + at + 1, tally->cells + at,
                (tally->length++ - at) * sizeof(struct cell));
        tally->cells[at] = (struct cell){column, 0};
    }
    tally->cells[at].count++;
}

void tally_take(struct object *object, stack_id stack)
{
    struct tally *tally = object->tally;
    if (tally && tally->is_closed) {
        tally->balance = NULL;
        tally->is_closed = false;
        tally->length = 0;
    }
    count_call(object, (uint64_t)stack << 1);
}

void tally_release(struct object *object, stack_id stack)
{
    count_call(object, (uint64_t)stack << 1 | 1);
}

bool tally_only_take(const struct object *object, stack_id *stack)
{
    unsigned takes = 0;
    for (uint32_t i = 0; object->tally && i < object->tally->length; i++) {
        if (!(object->tally->cells[i].column & 1)) {
            *stack = (stack_id)(object->tally->cells[i].column >> 1);
            takes++;
        }
    }
    return takes == 1;
}

void objects_list_takes(const struct objects *objects, uint64_t name, GArray *stacks)
{
    const struct object *object = named_find(&objects->live, name);
    for (uint32_t i = 0; object && object->tally && i < object->tally->length; i++) {
        stack_id stack = (stack_id)(object->tally->cells[i].column >> 1);
        g_array_append_vals(stacks, &stack, stack && !(object->tally->cells[i].column & 1));
    }
}

bool tally_strike(struct object *object, stack_id stack)
{
    struct tally *tally = object->tally;
    uint64_t column = (uint64_t)stack << 1;
    uint32_t at = tally ? position_of(tally, column) : 0;
    if (!tally || at == tally->length || tally->cells[at].column != column)
        return false;
    if (--tally->cells[at].count == 0)
        memmove(tally->cells + at, tally->cells + at + 1,
                (--tally->length - at) * sizeof(struct cell));
    return true;
}

static int64_t signed_count(const struct cell *cell)
{
    return cell->column & 1 ? -(int64_t)cell->count : (int64_t)cell->count;
}

/*
 * A long start-up can use up the quota before the work that leaks has begun. So there is as much
 * room again for tallies that keep coming back, and each step of it takes twice as many returns.
 */
static bool has_room(struct balances *balances, const struct quota *quota, uint64_t hash)
{
    uint64_t steps = MAX((uint64_t)quota->rows * QUOTA_STEPS / MOST_BALANCES,
                         (uint64_t)quota->cells * QUOTA_STEPS / MOST_BALANCE_CELLS);
    if (steps < QUOTA_STEPS)
        return true;
    steps -= QUOTA_STEPS;
    balances->refusals = balances->refusals ?: g_new0(struct refusal, REMEMBERED_REFUSALS);
    struct refusal *refusal = &balances->refusals[hash % REMEMBERED_REFUSALS];
    *refusal = (struct refusal){hash, refusal->hash == hash ? refusal->times + 1 : 0};
    return steps < QUOTA_STEPS && refusal->times >> steps > 0;
}

static struct balance *find_balance(struct objects *objects, const char *type,
                                    const struct tally *tally)
{
    struct balances *balances = objects->balances;
    uint64_t hash = (uintptr_t)type;
    int64_t sum = 0;
    for (const struct cell *cell = tally->cells; cell < tally->cells + tally->length; cell++) {
        hash = key_of_two(hash, cell->count << 33 ^ cell->column);
        sum += signed_count(cell);
    }
    struct balance *balance = named_find(&balances->by_hash, hash);
    if (balance)
        return balance;
    struct quota *quota = map_insert(&balances->quotas, key_of_two((uintptr_t)type, sum < 0));
    if (!has_room(balances, quota, hash))
        return NULL;
    quota->rows++;
    quota->cells += tally->length;
    balance = g_new(struct balance, 1);
    *balance = (struct balance){.id = ++objects->run->last.balance,
                                .type = type,
                                .tally = g_memdup2(tally, tally_size(tally->length))};
    named_set(&balances->by_hash, hash, balance);
    return balance;
}

static void count_balance(struct balances *balances, struct balance *balance, int change)
{
    if (!balance)
        return;
    balance->count += change;
    if (!balance->changed)
        g_ptr_array_add(balances->changed, balance);
    balance->changed = true;
}

void tally_close(struct objects *objects, struct object *object)
{
    struct tally *tally = object->tally;
    if (!tally || tally->length == 0)
        return;
    count_balance(objects->balances, tally->balance, -1);
    tally->balance = find_balance(objects, object->site->type, tally);
    tally->is_closed = true;
    count_balance(objects->balances, tally->balance, 1);
}

static const char *pack(const struct objects *objects, const struct tally *tally, GString *list)
{
    for (const struct cell *cell = tally->cells; cell < tally->cells + tally->length; cell++) {
        int64_t numbers[] = {[TALLY_STACK] = kept_stack(objects, cell->column >> 1),
                             [TALLY_COUNT] = signed_count(cell)};
        packed_add(list, numbers, G_N_ELEMENTS(numbers));
    }
    return packed_finish(list);
}

const char *tally_pack(const struct objects *objects, const struct object *object, GString *list)
{
    return object->tally && !object->tally->is_closed ? pack(objects, object->tally, list) : NULL;
}

void balances_store(struct objects *objects)
{
    GPtrArray *changed = objects->balances->changed;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < changed->len; i++) {
        struct balance *balance = changed->pdata[i];
        sql_put_balance(objects->run->record, balance->id, objects->process->id, balance->type,
                        pack(objects, balance->tally, g_string_truncate(list, 0)), balance->count);
        balance->changed = false;
    }
    g_ptr_array_set_size(changed, 0);
}
