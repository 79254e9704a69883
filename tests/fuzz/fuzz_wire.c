/*
 * Any bytes as the contents of a ring. Then, since a fuzzer cannot guess a check, the same bytes as
 * a script of well-formed events with any arguments, applied to the collector's state.
 */
#include "fuzz.h"

#include "processes/lane.h"
#include "store/backlog.h"
#include "store/database.h"
#include "store/store.h"
#include "transport/decode.h"

enum { LANES = 4, MOST_TEXT_BYTES = 24, MOST_FRAMES = 4 };

struct script {
    const uint8_t *next, *end;
};

static uint8_t take_byte(struct script *script)
{
    return script->next < script->end ? *script->next++ : 0;
}

/* Mostly small, so that events meet each other's blocks and objects. */
static uint64_t take_word(struct script *script)
{
    uint8_t form = take_byte(script);
    if (form < 240)
        return form < 120 ? form % 8 : (uint64_t)(form % 8) << (form < 180 ? 3 : 12);
    uint64_t word = 0;
    for (int i = 0; i < 8; i++)
        word = word << 8 | take_byte(script);
    return word;
}

static size_t take_event(struct script *script, uint64_t *event)
{
    enum wire_kind kind = take_byte(script);
    uint8_t choice = take_byte(script);
    struct wire_shape shape = wire_shapes[kind];
    size_t words = WIRE_HEADER_WORDS;
    for (int i = 0; i < (kind == WIRE_FRAMES ? choice % MOST_FRAMES : shape.arguments); i++)
        event[words++] = take_word(script);
    /* A module's path would be opened. */
    unsigned texts = shape.traits & WIRE_TEXT && kind != WIRE_MODULE ? choice >> 6 : 0;
    char *text = (char *)(event + words), *end = text;
    for (int i = 0; i < __builtin_popcount(texts); i++) {
        for (int length = 0; length < MOST_TEXT_BYTES && (*end = (char)take_byte(script)); length++)
            end++;
        *end++ = '\0';
    }
    words += (size_t)(end - text + 7) / 8;
    event[0] = wire_seal(wire_header(kind, texts, words, choice >> 2 & 7), event + 1, words - 1, 0);
    return words;
}

static void apply(struct lane *lane, uint64_t *words, size_t count)
{
    struct decoded decoded = decode_check(words, count, 0, 0);
    g_assert(decoded.words <= count);
    lane_prefetch(lane, words, words + decoded.words);
    if (decoded.words)
        g_assert(lane_apply(lane, words, words + decoded.words, 0) == words + decoded.words);
}

static void apply_raw(struct lane *lane, const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint64_t);
    g_autofree uint64_t *words = g_memdup2(data, count * sizeof *words);
    for (size_t at = 0, length; at < count; at += length) {
        length = MAX(wire_words_of(words[at]), 1);
        if (length <= count - at && wire_kind_of(words[at]) != WIRE_MODULE)
            words[at] = wire_seal(words[at], words + at + 1, length - 1, at);
    }
    if (count)
        apply(lane, words, count);
}

/* Making the schema would take most of the time, so each input's rows are rolled back. */
static struct record *empty_record(void)
{
    static struct record *record;
    if (!record) {
        record = store_create(NULL, NULL);
        store_commit(record);
        database_execute(record, "PRAGMA journal_mode = MEMORY");
    }
    return record;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct script script = {data, data + size};
    struct collector_options options = {.heap_sample_bytes = take_byte(&script) > 200 ? 4096 : 0};
    struct record *record = empty_record();
    struct run *run = run_new(record, &options, "fuzz");
    struct processes *processes = processes_new(run);
    struct lane *lanes[LANES];
    for (uint32_t i = 0; i < LANES; i++) {
        uint64_t hello[] = {wire_header(WIRE_PROCESS, 0, 6, 0), 0, 1 + i / 2, 0, i / 2, 0};
        hello[0] = wire_seal(hello[0], hello + 1, 5, 0);
        apply(lanes[i] = lane_new(processes, 1 + i / 2), hello, G_N_ELEMENTS(hello));
    }
    apply_raw(lanes[0], data, size);
    while (script.next < script.end) {
        uint64_t event[32] = {0};
        uint8_t lane = take_byte(&script);
        if (lane == UINT8_MAX)
            processes_tick(processes, true);
        apply(lanes[lane % LANES], event, take_event(&script, event));
    }
    for (int i = 0; i < LANES; i++)
        lane_free(lanes[i]);
    processes_free(processes);
    /* No event may cost the user the record. */
    symbols_store(run->symbols, true);
    backlog_catch_up(record->backlog);
    if (!sqlite3_get_autocommit(record->db))
        database_execute(record, "ROLLBACK");
    g_autoptr(GError) error = NULL;
    record_check(record, &error);
    g_assert_no_error(error);
    run_free(run);
    return 0;
}
