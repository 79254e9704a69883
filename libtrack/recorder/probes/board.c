/* Maps the board, and asks the collector for each module's plan. */
#include "recorder/probes/board.h"

#include "recorder/send.h"

#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/stat.h>

const struct wire_board *board;

bool board_attach(int file)
{
    if (board)
        return true;
    /* It lies beside the arena, among the collector's descriptors. */
    char path[ARENA_ADDRESS_BYTES + sizeof "4294967295"];
    *strchrnul(memcpy(path, arena.address, sizeof arena.address), ':') = '\0';
    write_number(strrchr(path, '/') + 1, (uint32_t)arena.settings.probe_board, 10);
    file = file < 0 ? system_open(path, O_RDONLY) : file;
    if (file < 0)
        return false;
    long start = syscall(SYS_mmap, NULL, sizeof *board, PROT_READ, MAP_SHARED, file, 0L);
    system_close(file);
    if (start != -1 && ((const struct wire_board *)start)->magic == WIRE_BOARD_MAGIC)
        board = (const struct wire_board *)start;
    return board;
}

void board_detach(void)
{
    system_unmap((void *)board, sizeof *board);
    board = NULL;
}

static const struct wire_plan *find_plan(uint64_t key, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (board->plans[i].key == key)
            return &board->plans[i];
    return NULL;
}

uint64_t board_ask(const struct link_map *image, bool wants_allocators)
{
    static char buffer[PATH_MAX]; /* the loader's lock guards it */
    const char *path = image_path(image, buffer, sizeof buffer);
    if (!strchr(path, '/'))
        return 0;
    struct stat status = {0};
    syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0);
    uint64_t version = mix(mix(status.st_ino) + (uint64_t)status.st_mtim.tv_sec) +
                       (uint64_t)status.st_mtim.tv_nsec;
    uint64_t key = mix(mix(version + wants_allocators) + hash_text(path)) | 1;
    if (!find_plan(key, board->plan_count)) {
        struct wire_call call = {.argument = {key, status.st_ino,
                                              (uintptr_t)image->l_ld - image->l_addr,
                                              wants_allocators},
                                 .text = {path}};
        send_call(WIRE_PROBE_ASK, &call, __builtin_frame_address(0));
        arena_wake_collector();
    }
    return key;
}

bool board_has_answered(uint64_t key)
{
    return !key || board->is_full || find_plan(key, board->plan_count);
}

const struct wire_plan *board_await(uint64_t key)
{
    /* The question is lost if the thread has no ring, or the program has scribbled on it. */
    const uint64_t patience_ns = UINT64_C(30000000000);
    static const struct timespec pause = {.tv_nsec = 50000000};
    static bool has_given_up;
    for (uint64_t waited_since = wire_monotonic_ns();;) {
        uint32_t count = board->plan_count;
        const struct wire_plan *plan = find_plan(key, count);
        if (plan || has_given_up || board->is_full || !own_lane || !arena_has_collector())
            return plan;
        syscall(SYS_futex, &board->plan_count, FUTEX_WAIT, count, &pause);
        has_given_up = wire_monotonic_ns() - waited_since > patience_ns;
    }
}

void board_report_refusal(enum wire_refusal refusal, uint16_t rule, const char *function)
{
    struct wire_call call = {.argument = {refusal, rule}, .text = {function}};
    if (arena.settings.has_probes)
        send_call(WIRE_PROBE_REFUSED, &call, __builtin_frame_address(0));
}
