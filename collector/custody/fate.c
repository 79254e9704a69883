/*
 * Spreads a trail over every way through the function, and then works backwards to see where the
 * pointer still has a use ahead. Where it stops having one is its last use, or the branch that
 * drops it.
 */
#include "custody/fate.h"

enum { MOST_STEPS = 3000, NO_STEP = UINT32_MAX };

enum { HAS_USE = 1, HAS_RETURN = 2, HAS_END = 4, HAS_UNKNOWN = 8 };

struct step {
    struct trail trail;
    uint32_t next[2];
    enum handling handling;
    uint16_t written_through;
    uint8_t ahead; /* here or on some way from here */
    bool is_branch, writes_first_word;
};

struct ways {
    struct code *code;
    const struct inquest *inquest;
    GArray *steps;
    GHashTable *by_trail;
};

static struct step *step_at(const struct ways *ways, uint32_t index)
{
    return &g_array_index(ways->steps, struct step, index);
}

static uint32_t add_step(struct ways *ways, const struct trail *trail)
{
    GBytes *key = g_bytes_new(trail, sizeof *trail);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(ways->by_trail, key));
    if (!index) {
        g_array_append_val(ways->steps, ((struct step){*trail, .next = {NO_STEP, NO_STEP}}));
        index = ways->steps->len;
    }
    g_hash_table_insert(ways->by_trail, key, GUINT_TO_POINTER(index));
    return index - 1;
}

static enum handling handling_at(const struct ways *ways, struct trail *trail,
                                 const struct instruction *instruction)
{
    unsigned wanted = ways->inquest->wanted | (trail->is_put_in_rax ? BIT_OF(RAX) : 0);
    unsigned had = ways->inquest->returns_nothing ? 0 : trail->registers;
    enum handling handling = trail_step(trail, instruction);
    return handling == HANDLING_RETURNED && !(had & wanted) ? HANDLING_NONE : handling;
}

static void take_step(struct ways *ways, uint32_t index)
{
    struct step step = *step_at(ways, index);
    struct trail trail = step.trail;
    struct instruction instruction;
    if (index >= MOST_STEPS || !instruction_decode(ways->code, trail.at, &instruction)) {
        step_at(ways, index)->ahead = HAS_END | (trail_is_cold(&trail) ? 0 : HAS_UNKNOWN);
        return;
    }
    ZydisInstructionCategory category = instruction.is.meta.category;
    step.handling = handling_at(ways, &trail, &instruction);
    step.written_through = (uint16_t)written_through(&instruction, &step.writes_first_word);
    step.is_branch = category == ZYDIS_CATEGORY_COND_BR;
    bool is_if_null = step.trail.question == ASKS_IF_NULL;
    bool jumps = category == ZYDIS_CATEGORY_UNCOND_BR ||
                 (step.is_branch && !(is_if_null && instruction.is.mnemonic == ZYDIS_MNEMONIC_JZ));
    bool goes_on = category != ZYDIS_CATEGORY_UNCOND_BR &&
                   !(is_if_null && instruction.is.mnemonic == ZYDIS_MNEMONIC_JNZ);
    if (instruction_is_dead_end(ways->code, &instruction)) {
        step.handling = HANDLING_NONE;
    } else if (category == ZYDIS_CATEGORY_RET || step.handling == HANDLING_RELEASED ||
               (step.handling == HANDLING_STORED && ways->inquest->ends_at_store)) {
        step.ahead = HAS_END;
    } else if (jumps && instruction_leaves_function(ways->code, &instruction)) {
        step.handling = trail_has_argument(&trail) ? HANDLING_PASSED : HANDLING_NONE;
        step.ahead = HAS_END;
    } else {
        /* Once the pointer is gone, all that matters is whether the function can end. */
        trail = trail_is_cold(&trail) ? (struct trail){.at = trail.at} : trail;
        step.next[0] = goes_on ? add_step(ways, &trail) : NO_STEP;
        trail.at = jumps ? instruction_target(ways->code, &instruction) : 0;
        step.next[1] = jumps ? add_step(ways, &trail) : NO_STEP;
    }
    *step_at(ways, index) = step;
}

static unsigned ahead_of(const struct ways *ways, uint32_t index)
{
    return index == NO_STEP ? 0 : step_at(ways, index)->ahead;
}

static unsigned ahead_after(const struct ways *ways, const struct step *step)
{
    return ahead_of(ways, step->next[0]) | ahead_of(ways, step->next[1]);
}

static void look_ahead(const struct ways *ways)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = ways->steps->len; i-- > 0;) {
            struct step *step = step_at(ways, i);
            unsigned ahead = step->ahead | ahead_after(ways, step) |
                             (step->handling ? HAS_USE : 0) |
                             (step->handling == HANDLING_RETURNED ? HAS_RETURN : 0);
            has_changed |= ahead != step->ahead;
            step->ahead = (uint8_t)ahead;
        }
    }
}

/* An object that is asked about itself only to be released may be one that needs no release. */
static bool drops(const struct ways *ways, const struct step *branch)
{
    unsigned one = ahead_of(ways, branch->next[0]), other = ahead_of(ways, branch->next[1]);
    unsigned used = one & HAS_USE ? one : other, unused = one & HAS_USE ? other : one;
    return used & HAS_USE && unused == HAS_END &&
           branch->trail.question != ASKS_OF_NOTHING_TO_KEEP &&
           (branch->trail.question != ASKS_OF_CONTENTS || used & HAS_RETURN);
}

static void add_last_use(struct fate *fate, uint64_t at, enum custody_end how)
{
    for (unsigned i = 0; i < fate->last_uses->len; i++)
        if (g_array_index(fate->last_uses, struct last_use, i).at == at)
            return;
    fate->is_dropped |= how != CUSTODY_GIVEN;
    g_array_append_val(fate->last_uses, ((struct last_use){at, how}));
}

static void judge_step(const struct ways *ways, const struct step *step, struct fate *fate)
{
    fate->is_stored |= step->handling == HANDLING_STORED;
    if (step->handling == HANDLING_STORED && step->written_through &&
        (!fate->written_at || step->writes_first_word > fate->writes_first_word)) {
        fate->writes_first_word = step->writes_first_word;
        fate->written_at = step->trail.at;
        fate->written_through = step->written_through;
    }
    if (step->handling == HANDLING_RETURNED)
        fate->returned_in |= step->trail.registers & ways->inquest->wanted ?: BIT_OF(RAX);
    else if (step->is_branch && drops(ways, step))
        add_last_use(fate, step->trail.at, CUSTODY_SKIPPED);
    else if (step->handling && step->ahead & HAS_END && !(ahead_after(ways, step) & HAS_USE))
        add_last_use(fate, step->trail.at,
                     step->handling == HANDLING_READ ? CUSTODY_UNUSED : CUSTODY_GIVEN);
}

/* The caller frees its steps. */
static struct ways spread(struct code *code, const struct inquest *inquest, int64_t *allowance)
{
    struct ways ways = {
        code, inquest, g_array_new(FALSE, FALSE, sizeof(struct step)),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
    add_step(&ways, &inquest->start);
    for (uint32_t i = 0; i < ways.steps->len; i++)
        take_step(&ways, i);
    *allowance -= ways.steps->len;
    g_clear_pointer(&ways.by_trail, g_hash_table_unref);
    return ways;
}

unsigned fate_argument_in(struct code *code, uint64_t function, uint64_t at, unsigned registers,
                          int64_t *allowance)
{
    for (unsigned bit = 1; function && bit <= ARGUMENT_REGISTERS; bit <<= 1) {
        struct inquest inquest = {.start = {function, .registers = (uint16_t)bit}};
        g_autoptr(GArray) steps =
            bit & ARGUMENT_REGISTERS ? spread(code, &inquest, allowance).steps : NULL;
        for (uint32_t i = 0; steps && i < steps->len; i++) {
            const struct trail *trail = &g_array_index(steps, struct step, i).trail;
            if (trail->at == at && trail->registers & registers)
                return bit;
        }
    }
    return 0;
}

struct fate *fate_of(struct code *code, const struct inquest *inquest, int64_t *allowance)
{
    struct ways ways = spread(code, inquest, allowance);
    g_autoptr(GArray) steps = ways.steps;
    look_ahead(&ways);
    struct fate *fate = g_new0(struct fate, 1);
    fate->last_uses = g_array_new(FALSE, FALSE, sizeof(struct last_use));
    for (uint32_t i = 0; i < steps->len; i++)
        judge_step(&ways, step_at(&ways, i), fate);
    return fate;
}

void fate_free(void *fate)
{
    g_array_unref(((struct fate *)fate)->last_uses);
    g_free(fate);
}
