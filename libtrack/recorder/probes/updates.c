/* Works out what the instruction does to which word. It keeps to the general registers. */
#include "recorder/probes/updates.h"

#include "recorder/probes/calls.h"
#include "recorder/probes/entry.h"
#include "recorder/probes/patcher.h"
#include "recorder/stale_pointers.h"

#ifdef __x86_64__

enum { RAX = 0, RBP = 5, ZERO_FLAG = 1 << 6, RED_ZONE_WORDS = 16 };

/* As update_entry leaves it on the stack. */
struct interruption {
    uint64_t registers[WIRE_NO_REGISTER];
    uint64_t flags, return_address;
    uint64_t red_zone[RED_ZONE_WORDS];
};

void update_seen(struct interruption *at);

/* clang-format off */
__asm__(
    ASSEMBLY_BEGIN(update_entry)
    "    .cfi_undefined %rip\n"
    "    endbr64\n"
    "    pushfq\n"
    ".irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rax, rbx, rdx, rcx, rax\n"
    "    push %\\register\n"
    ".endr\n"
    "    mov %rsp, %rbx\n"
    "    mov %rsp, %rdi\n"
    "    and $-16, %rsp\n"
    "    call update_seen\n"
    "    mov %rbx, %rsp\n"
    ".irp register, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "    pop %\\register\n"
    ".endr\n"
    "    popfq\n"
    "    ret\n"
    ASSEMBLY_END(update_entry));
/* clang-format on */

static uint16_t times_sent[WIRE_MAX_PATCHES];

static int64_t narrowed(uint64_t value, unsigned bytes)
{
    unsigned spare = 64 - 8 * bytes;
    return (int64_t)(value << spare) >> spare;
}

static int64_t read_count(uint64_t address, unsigned bytes)
{
    return bytes == sizeof(int64_t)   ? *(const volatile int64_t *)address
           : bytes == sizeof(int32_t) ? *(const volatile int32_t *)address
                                      : *(const volatile int16_t *)address;
}

static uint64_t register_value(const struct interruption *at, uint8_t number)
{
    return number < WIRE_NO_REGISTER ? at->registers[number] : 0;
}

static uint64_t change_of(const struct wire_update *update, uint64_t source, int64_t old)
{
    return update->form <= WIRE_UPDATE_SET_NUMBER ? (uint64_t)update->number
           : update->form == WIRE_UPDATE_ADD      ? source
           : update->form == WIRE_UPDATE_SUBTRACT ? -source
                                                  : source - (uint64_t)old;
}

/*
 * A stack is walked from a frame record, just below the stack pointer of the place that it names.
 * Those two words may be in use, but no other code of this thread can see them meanwhile.
 */
static void send_from(struct interruption *at, uintptr_t instruction, const struct wire_call *call)
{
    volatile uint64_t *record = at->red_zone + RED_ZONE_WORDS - 2;
    uint64_t kept[] = {record[0], record[1]};
    record[0] = at->registers[RBP];
    record[1] = instruction + 1;
    probe_send(call, (const void *)record);
    record[0] = kept[0];
    record[1] = kept[1];
}

void update_seen(struct interruption *at)
{
    const struct stub *stub = (const struct stub *)(at->return_address & -(uintptr_t)STUB_BYTES);
    const struct wire_patch *patch = &board->patches[stub->number];
    const struct wire_update *update = &patch->update;
    uint64_t address = register_value(at, update->base) + (uint64_t)update->displacement +
                       register_value(at, update->index) * update->scale;
    const struct wire_rule *rule = &board->rules[patch->rules[0]];
    bool is_exchange = update->form == WIRE_UPDATE_EXCHANGE;
    if (times_sent[stub->number] >= WIRE_RATION || (is_exchange && !(at->flags & ZERO_FLAG)) ||
        (heap_pages.is_kept && !heap_pages_contain(address) && !rule->is_anywhere))
        return;
    int64_t old = is_exchange ? narrowed(at->registers[RAX], update->bytes)
                              : read_count(address, update->bytes);
    int64_t change =
        narrowed(change_of(update, register_value(at, update->source), old), update->bytes);
    if (rule->is_rationed)
        times_sent[stub->number]++;
    bool may_be_count = update->form == WIRE_UPDATE_SET_NUMBER || update->bytes < sizeof old ||
                        (old >= -1 && old <= WIRE_LARGEST_COUNT);
    if (!may_be_count || !wire_is_step(change, update->bytes))
        return;
    union wire_probe_word word = {
        .rule = patch->rules[0], .is_update = true, .has_count = true, .count = (uint32_t)old};
    send_from(
        at, stub->address + update->offset,
        &(struct wire_call){.argument = {word.bits, address, (uint64_t)change, stub->number}});
}

#else

void update_entry(void)
{
    __builtin_trap();
}

#endif
