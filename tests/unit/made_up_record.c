/* Writes each made-up stack into a record in memory, with an address for each frame. */
#include "made_up_record.h"

#include "cli/settings.h"
#include "made_up_record.sql.h"
#include "store/store.h"

static struct context context;
static struct settings *settings;
static GHashTable *ids; /* of the texts of stacks and frames */

struct context *made_up_context(void)
{
    if (settings)
        return &context;
    settings = settings_new();
    ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct record *record = store_create(NULL, NULL);
    sql_add_modules(record);
    context = (struct context){
        .record = record,
        .rules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .settings = settings,
        .stacks = stack_cache_new(record, settings->wrappers),
        .strings = g_string_chunk_new(64),
        .processes = g_array_new(FALSE, FALSE, sizeof(struct process_info)),
        .object_sample = 1};
    return &context;
}

void made_up_free(void)
{
    if (context.free_holdings) {
        context.free_holdings(context.holdings);
        context.free_holdings(context.holdings_at_mark);
    }
    g_hash_table_unref(context.rules);
    stack_cache_free(context.stacks);
    record_close(context.record);
    g_string_chunk_free(context.strings);
    g_array_unref(context.processes);
    g_hash_table_unref(ids);
    g_clear_pointer(&settings, settings_free);
}

/* False if the text had one already. */
static bool give_id(const char *kind, const char *text, uint32_t *id)
{
    char *key = g_strconcat(kind, text, NULL);
    *id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key)) ?: g_hash_table_size(ids) + 1;
    return g_hash_table_insert(ids, key, GUINT_TO_POINTER(*id));
}

static uint32_t address_of(const char *frame)
{
    uint32_t id;
    if (!give_id("frame ", frame, &id))
        return id;
    g_auto(GStrv) place = g_strsplit(frame, ":", 2);
    g_auto(GStrv) name = g_strsplit(place[0], "@", 2);
    uint32_t line = place[1] ? (uint32_t)g_ascii_strtoull(place[1], NULL, 10) : 0;
    sql_add_address(context.record, id, line ? 1 : 2);
    sql_add_symbol(context.record, id, 0, name[0], line ? name[1] ?: "game.c" : NULL, line);
    return id;
}

uint32_t made_up_stack(const char *text)
{
    uint32_t id;
    made_up_context();
    if (!give_id("stack ", text, &id))
        return id;
    g_auto(GStrv) frames = g_strsplit(text, "<", 0);
    g_autoptr(GString) addresses = g_string_new("[");
    for (char **frame = frames; *frame; frame++)
        g_string_append_printf(addresses, frame == frames ? "%u" : ",%u", address_of(*frame));
    sql_add_stack(context.record, id, g_string_append_c(addresses, ']')->str);
    return id;
}

void made_up_balance(const char *text)
{
    g_auto(GStrv) calls = g_strsplit(text, ", ", 0);
    g_autoptr(GString) tally = g_string_new("[");
    for (char **call = calls; *call; call++) {
        g_auto(GStrv) words = g_strsplit(*call, " ", 2);
        g_string_append_printf(tally, "%s[%u,%s]", call == calls ? "" : ",",
                               made_up_stack(words[1]), words[0]);
    }
    sql_add_balance(context.record, g_string_append_c(tally, ']')->str);
}
