/* Publishes the rules once, and then a plan for each module that a program asks about. */
#include "probes/board.h"

#include "probes/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static enum wire_rule_kind kind_of(enum probe_action action)
{
    static const enum wire_rule_kind kinds[] = {[PROBE_FRAME] = WIRE_RULE_FRAME,
                                                [PROBE_CYCLE] = WIRE_RULE_CYCLE,
                                                [PROBE_LOOKUP] = WIRE_RULE_LOOKUP,
                                                [PROBE_LOADER] = WIRE_RULE_LOADER,
                                                [PROBE_UPDATE] = WIRE_RULE_REPORT};
    return action < G_N_ELEMENTS(kinds) ? kinds[action] : WIRE_RULE_REPORT;
}

static void publish_rule(const struct probe_set *set, struct wire_board *board,
                         const struct probe_rule *rule, uint16_t number)
{
    const struct probe_type *type = rule->type;
    bool has_object = type && type->model != MODEL_SCOPE && rule->action <= PROBE_RESIZE;
    board->rules[number] = (struct wire_rule){
        .kind = kind_of(rule->action),
        .is_after = rule->is_after,
        .is_sampled = has_object && rule->action <= PROBE_RECEIVE && !rule_is_for_range(rule),
        .needs_object = has_object && !rule->is_by_slot && !rule_is_for_range(rule),
        .is_descriptor = type && type->model == MODEL_DESCRIPTOR,
        .is_rationed = rule_is_survey(set, rule),
        .is_anywhere = type && type->learns_count,
        .learns = type && type->learns_count && rule->action == PROBE_TAKE && !rule->is_after,
        .type = type ? (uint8_t)type->number : 0,
        .name = (uint16_t)board->name_count,
        .when = rule->when,
        .repeat = rule->repeat,
        .object = rule->object,
        .count = rule->count,
        .bytes = rule->bytes,
        .other = rule->other,
        .text = rule->text,
        .class_id = rule->class_id,
        .script = rule->script,
    };
    G_STATIC_ASSERT(sizeof rule->image == sizeof board->rules->details);
    memcpy(board->rules[number].details, rule->image, sizeof rule->image);
    board->lists_descriptors |= board->rules[number].is_descriptor;
    for (unsigned i = 0;
         rule->action != PROBE_UPDATE && !rule->allocator && i < rule->functions->len; i++) {
        struct wire_name *name = &board->names[board->name_count++];
        g_strlcpy(name->text, rule->functions->pdata[i], sizeof name->text);
        name->rule = number;
    }
}

bool board_open(struct probes *probes, GError **error)
{
    /* A standard stream may be closed, and the board must not be taken for it. */
    int first = memfd_create("libtrack-probes", MFD_CLOEXEC);
    int file = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct wire_board *board = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof *board) == 0)
        board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int cause = errno;
    if (first >= 0)
        close(first);
    probes->board_file = file;
    if (board == MAP_FAILED) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot share the probes with the program: %s",
                    g_strerror(cause));
        return false;
    }
    const struct probe_set *set = probes->set;
    for (unsigned i = 0; i < set->rules->len; i++)
        publish_rule(set, board, set->rules->pdata[i], (uint16_t)i);
    memcpy(board->steps, set->steps->data, set->steps->len * sizeof *board->steps);
    if (set->lua_helpers_end)
        board->first_lua_helper = (uint8_t)(set->lua_helpers_end - WIRE_LUA_HELPERS);
    board->magic = WIRE_BOARD_MAGIC;
    probes->board = board;
    return true;
}

void board_close(struct probes *probes)
{
    if (probes->board)
        munmap(probes->board, sizeof *probes->board);
    if (probes->board_file >= 0)
        close(probes->board_file);
}

void probes_answer(struct probes *probes, const struct event *event)
{
    struct wire_board *board = probes->board;
    if (!board)
        return;
    uint32_t count = board->plan_count;
    for (uint32_t i = 0; i < count; i++)
        if (board->plans[i].key == event->argument[0])
            return;
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(struct wire_patch));
    struct module_request request = {event->text[0] ?: "", event->argument[1], event->argument[2],
                                     event->argument[3]};
    plan_module(probes, request, patches);
    if (count == WIRE_MAX_PLANS || patches->len > WIRE_MAX_PATCHES - probes->patch_count) {
        board->is_full = true;
    } else {
        board->plans[count] =
            (struct wire_plan){event->argument[0], probes->patch_count, patches->len};
        for (unsigned i = 0; i < patches->len; i++)
            board->patches[probes->patch_count++] = g_array_index(patches, struct wire_patch, i);
        board->plan_count = count + 1;
    }
    syscall(SYS_futex, &board->plan_count, FUTEX_WAKE, INT_MAX);
}
