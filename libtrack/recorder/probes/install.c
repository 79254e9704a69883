/* Follows the loader's list, and carries out the collector's plan for each new module. */
#include "recorder/probes/install.h"

#include "recorder/hooks/next.h"
#include "recorder/hooks/rebind.h"
#include "recorder/leak_hooks.h"
#include "recorder/probes/counters.h"
#include "recorder/probes/descriptors.h"
#include "recorder/probes/entry.h"
#include "recorder/probes/hooks.h"
#include "recorder/probes/patcher.h"
#include "recorder/probes/probes.h"
#include "recorder/probes/stack_words.h"
#include "recorder/send.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { MOST_MODULES = 4096 };

static struct module {
    const struct link_map *image;
    const void *dynamic;
    uint64_t awaited; /* the key of its plan, until that is carried out */
    struct address_range stubs;
    bool is_listed;
} modules[MOST_MODULES];
static size_t module_count;

static struct {
    const char *symbol;
    void *thunk;
} interposed;

static void *replacement_for(const char *name, const void *bound)
{
    (void)bound;
    return strcmp(name, interposed.symbol) == 0 ? interposed.thunk : NULL;
}

/* Catches only the calls that go through the dynamic linker. For start-up alone. */
static void interpose(const struct link_map *image, const struct wire_patch *patch)
{
    image_symbol *symbol = image_find_function(image, patch->symbol);
    if (!symbol || first_definition(patch->symbol).image != image)
        return;
    interposed.symbol = patch->symbol;
    interposed.thunk = hook_thunk(image->l_addr + patch->address, patch->rules, patch->rule_count);
    bool is_done = interposed.thunk && rebind_definition(image, symbol, interposed.thunk);
    for (const struct link_map *user = image_first(); user && is_done; user = user->l_next)
        is_done = rebind_references(user, replacement_for);
    if (!is_done)
        board_report_refusal(interposed.thunk ? WIRE_REFUSAL_PROTECTED : WIRE_REFUSAL_TOO_MANY,
                             patch->rules[0], patch->symbol);
}

static void carry_out(struct module *module, const struct wire_plan *plan)
{
    const struct link_map *image = module->image;
    bool has_patches = false;
    for (size_t i = 0; i < plan->patch_count; i++) {
        const struct wire_patch *patch = &board->patches[plan->first_patch + i];
        if (patch->heap_call.action)
            next.own_allocators |= 1U << patch->heap_call.allocator;
        if (patch_is_jump(patch)) {
            has_patches = true;
        } else if (patch->method == WIRE_METHOD_INTERPOSE) {
            interpose(image, patch);
        } else if (patch->method == WIRE_METHOD_LEAK_HOOK) {
            leak_hooks_add(patch->rules[0], image->l_addr + patch->address, patch->is_plain);
        } else if (!helpers[patch->rules[0]].image) {
            helpers[patch->rules[0]].image = image;
            helpers[patch->rules[0]].is_plain = patch->is_plain;
            helpers[patch->rules[0]].function =
                (uint64_t(*)(uint64_t))(image->l_addr + patch->address);
        }
    }
    if (plan->patch_count)
        entry_prepare();
    if (has_patches)
        module->stubs = patcher_apply(image, plan);
}

static struct module *find_module(const struct link_map *image)
{
    for (size_t i = 0; i < module_count; i++)
        if (modules[i].image == image && modules[i].dynamic == image->l_ld)
            return &modules[i];
    return NULL;
}

static void drop_unloaded(void)
{
    for (const struct link_map *image = image_first(); image; image = image->l_next) {
        struct module *module = find_module(image);
        if (module)
            module->is_listed = true;
    }
    for (size_t i = module_count; i-- > 0;) {
        struct module *module = &modules[i];
        if (module->is_listed) {
            module->is_listed = false;
            continue;
        }
        hooks_forget(module->image);
        stack_words_forget();
        if (module->stubs.bytes)
            system_unmap((void *)module->stubs.start, module->stubs.bytes);
        *module = modules[--module_count];
    }
}

/* A distribution's files are stripped, and asking about each would slow every shell command. */
static bool is_packaged(const char *path)
{
    return strstr(path, "/lib") == path || strstr(path, "/bin/") == path ||
           strstr(path, "/sbin/") == path ||
           (strstr(path, "/usr/") == path && strstr(path, "/usr/local/") != path &&
            strstr(path, "/usr/src/") != path);
}

/* The one that follows us in the search order is reached through our own malloc. */
static bool may_have_allocator(const struct link_map *image)
{
    static char buffer[PATH_MAX];
    if (next.command_is_gate || image == next.allocator || image == next.c_library ||
        range_contains(next.own_code, (uintptr_t)image->l_ld))
        return false;
    if (next.blindness && next.blindness != WIRE_GAP_OWN_MALLOC)
        return false;
    const char *path = image_path(image, buffer, sizeof buffer);
    return strchr(path, '/') && (!is_packaged(path) || image == first_definition("malloc").image);
}

static void ask_about_new(bool is_start_up)
{
    for (const struct link_map *image = image_first(); image; image = image->l_next) {
        if (find_module(image) || range_contains(next.own_code, (uintptr_t)image->l_ld))
            continue;
        bool wants_allocators = is_start_up && may_have_allocator(image);
        if (!wants_allocators && !arena.settings.has_probes)
            continue;
        if (module_count == MOST_MODULES)
            board_report_refusal(WIRE_REFUSAL_NO_BOARD, 0, NULL);
        else
            modules[module_count++] =
                (struct module){.image = image,
                                .dynamic = image->l_ld,
                                .awaited = board_ask(image, wants_allocators)};
    }
}

static void install(bool is_start_up)
{
    int saved_errno = errno;
    drop_unloaded();
    size_t first_new = module_count;
    ask_about_new(is_start_up);
    for (size_t i = first_new; i < module_count; i++) {
        const struct wire_plan *plan = modules[i].awaited ? board_await(modules[i].awaited) : NULL;
        if (plan)
            carry_out(&modules[i], plan);
        else if (modules[i].awaited)
            board_report_refusal(WIRE_REFUSAL_NO_BOARD, 0, NULL);
    }
    errno = saved_errno;
}

void install_changes(void)
{
    install(false);
}

static bool needs_board(void)
{
    bool is_needed = arena.settings.has_probes;
    for (const struct link_map *image = image_first(); image && !is_needed; image = image->l_next)
        is_needed = may_have_allocator(image);
    return is_needed && arena.settings.probe_board;
}

static bool is_seen(const char *function)
{
    return !next_is_overridden(function) ||
           hook_exists((uintptr_t)first_definition(function).function);
}

static void use_board(void)
{
    if (board->lists_descriptors)
        descriptors_list(WIRE_LISTING_AT_START);
    install(true);
    if (next.blindness == WIRE_GAP_OWN_MALLOC && next.own_allocators && is_seen("malloc") &&
        is_seen("calloc") && is_seen("free"))
        next_accept_own_malloc();
    if (!arena.settings.has_probes && !next.own_allocators)
        board_detach();
}

void probes_start(void)
{
    int saved_errno = errno;
    if (needs_board() && board_attach(-1))
        use_board();
    else
        board_report_refusal(WIRE_REFUSAL_NO_BOARD, 0, NULL);
    errno = saved_errno;
}

void probes_open_again(int board_file)
{
    /* The old stubs stay, since a thread may be about to leave one. */
    module_count = 0;
    hooks_retire();
    stack_words_forget();
    if (board) {
        memset(counters, 0, sizeof counters);
        board_detach();
    }
    next.own_allocators = 0;
    if (needs_board())
        board_attach(board_file);
    else if (board_file >= 0)
        system_close(board_file);
}

bool probes_ask(void)
{
    bool has_all = true;
    for (const struct link_map *image = image_first(); board && image; image = image->l_next) {
        bool wants_allocators = may_have_allocator(image);
        if (wants_allocators ||
            (arena.settings.has_probes && !range_contains(next.own_code, (uintptr_t)image->l_ld)))
            has_all &= board_has_answered(board_ask(image, wants_allocators));
    }
    return has_all;
}

void probes_finish(void)
{
    if (board && board->lists_descriptors)
        descriptors_list(WIRE_LISTING_AT_EXIT);
}
