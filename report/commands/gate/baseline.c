/* Reads, applies and writes baselines. */
#include "commands/gate/baseline.h"

#include "commands/gate/searches.h"
#include "findings/signature.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BASELINE_FORMAT = 1 };

struct entry {
    const char *signature, *caller, *comment;
    enum viz_severity severity;
    int64_t count, bytes;
    GPtrArray *conditions;         /* borrowed strings; see searches.h */
    const struct finding *finding; /* that it is paired with, or NULL */
};

static struct entry *entry_new(void)
{
    struct entry *entry = g_new0(struct entry, 1);
    entry->conditions = g_ptr_array_new();
    return entry;
}

static void entry_free(void *data)
{
    struct entry *entry = data;
    g_ptr_array_unref(entry->conditions);
    g_free(entry);
}

struct baseline {
    struct json_file *file;
    const char *comment;
    GPtrArray *entries;
    GHashTable *by_signature;
    /* From a signature without its number to a GPtrArray of entries. */
    GHashTable *families, *by_caller;
};

static GHashTable *families_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static void join_family(GHashTable *families, const char *signature, struct entry *entry)
{
    g_autofree char *name = signature_family(signature);
    GPtrArray *family = g_hash_table_lookup(families, name);
    if (!family)
        g_hash_table_insert(families, g_steal_pointer(&name), family = g_ptr_array_new());
    g_ptr_array_add(family, entry);
}

static void read_entry(struct baseline *baseline, struct item object)
{
    static const char *const severities[] = {"error", "warning", NULL};
    ITEM_ALLOW(object, "signature", "severity", "count", "bytes", "conditions", "caller");
    struct entry *entry = entry_new();
    g_ptr_array_add(baseline->entries, entry);
    entry->signature = item_text(item_need(object, "signature")) ?: "";
    entry->severity = item_choice(item_get(object, "severity"), severities, VIZ_SEVERITY_ERROR);
    entry->count = (int64_t)item_quantity(item_need(object, "count"), UNIT_COUNT, 0);
    entry->bytes = (int64_t)item_quantity(item_need(object, "bytes"), UNIT_BYTES, 0);
    struct item conditions = item_get(object, "conditions");
    for (size_t i = 0; i < item_length(conditions); i++)
        g_ptr_array_add(entry->conditions, (void *)(item_text(item_at(conditions, i)) ?: ""));
    entry->caller = item_text(item_get(object, "caller"));
    entry->comment = item_text(item_get(object, "comment"));
    if (!g_hash_table_insert(baseline->by_signature, (void *)entry->signature, entry))
        item_fail(object, "the signature \"%s\" is repeated", entry->signature);
    join_family(baseline->families, entry->signature, entry);
    if (entry->caller)
        join_family(baseline->by_caller, entry->caller, entry);
}

struct baseline *baseline_load(struct json_file *file, GError **error)
{
    struct baseline *baseline = g_new(struct baseline, 1);
    *baseline = (struct baseline){
        .file = file,
        .entries = g_ptr_array_new_with_free_func(entry_free),
        .by_signature = g_hash_table_new(g_str_hash, g_str_equal),
        .families = families_new(),
        .by_caller = families_new(),
    };
    if (!file)
        return baseline;
    struct item root = json_file_root(file);
    item_check_format(root, BASELINE_FORMAT);
    ITEM_ALLOW(root, "format", "findings");
    baseline->comment = item_text(item_get(root, "comment"));
    struct item list = item_need(root, "findings");
    for (size_t i = 0; i < item_length(list); i++)
        read_entry(baseline, item_at(list, i));
    if (json_file_check(file, error))
        return baseline;
    baseline_free(baseline);
    return NULL;
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    g_hash_table_unref(baseline->families);
    g_hash_table_unref(baseline->by_caller);
    g_hash_table_unref(baseline->by_signature);
    g_ptr_array_unref(baseline->entries);
    json_file_free(baseline->file);
    g_free(baseline);
}

struct amount {
    int64_t count, bytes;
};

/* A finding shows the record with the most bytes, but another may have the higher count. */
static struct amount amount_of(const struct finding *finding)
{
    struct amount most = {finding->count, MAX(finding->bytes, 0)};
    for (unsigned i = 0; i < finding->merged->len; i++) {
        const struct finding *other = finding->merged->pdata[i];
        if (other->context == finding->context || other->severity == VIZ_SEVERITY_NOTE)
            continue;
        if (g_str_equal(other->unit, finding->unit))
            most.count = MAX(most.count, other->count);
        most.bytes = MAX(most.bytes, other->bytes);
    }
    return most;
}

static bool exceeds(const struct finding *finding, int64_t value, int64_t accepted,
                    enum threshold tolerance)
{
    return (double)value > (double)accepted * (1 + context_threshold(finding->context, tolerance));
}

static bool covers(const struct entry *entry, const struct finding *finding)
{
    struct amount amount = amount_of(finding);
    return finding->severity >= entry->severity &&
           !exceeds(finding, amount.count, entry->count, THRESHOLD_BASELINE_COUNT_TOLERANCE) &&
           !exceeds(finding, amount.bytes, entry->bytes, THRESHOLD_BASELINE_BYTES_TOLERANCE);
}

/*
 * An entry excuses one finding, and the surest pairs are made first. Lines of one function are
 * numbered anew when one of them is fixed, so the numbers are not trusted. A tail call moves a site
 * to its caller in one build and not in another.
 */
enum entry_match { SAME_AMOUNT, NO_WORSE, MOVED_TO_CALLER, MOVED_TO_CALLEE, WORSE };

/* Only its amount tells a cause that moved from a new one next to a fixed one. */
static bool is_nearly_equal(const struct entry *entry, struct amount amount)
{
    const double least_share = 0.9;
    return (double)amount.count >= least_share * (double)entry->count &&
           (double)amount.bytes >= least_share * (double)entry->bytes;
}

static bool pairs(const struct entry *entry, const struct finding *finding,
                  enum entry_match pairing)
{
    if (entry->finding || (pairing != WORSE && !covers(entry, finding)))
        return false;
    struct amount amount = amount_of(finding);
    if (pairing == SAME_AMOUNT)
        return entry->count == amount.count && entry->bytes == amount.bytes;
    return pairing == NO_WORSE || pairing == WORSE || is_nearly_equal(entry, amount);
}

static struct entry *smallest_pair(const struct baseline *baseline, const struct finding *finding,
                                   const char *family, enum entry_match pairing)
{
    GHashTable *families = pairing == MOVED_TO_CALLER ? baseline->by_caller : baseline->families;
    const GPtrArray *entries = family ? g_hash_table_lookup(families, family) : NULL;
    struct entry *best = NULL;
    for (unsigned i = 0; entries && i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        if (pairs(entry, finding, pairing) &&
            (!best || (ORDER(entry->count, best->count) ?: ORDER(entry->bytes, best->bytes)) < 0))
            best = entry;
    }
    return best;
}

static char *describe_worsening(const struct entry *entry, const struct finding *finding)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "worse than the baseline's %s and %s",
                    VIZ_COUNTED(entry->count, finding->unit), VIZ_WORDS(viz_bytes(entry->bytes)));
    if (finding->severity < entry->severity)
        g_string_append(text, ", which was a warning");
    int64_t most = amount_of(finding).count;
    if (most > finding->count)
        g_string_append_printf(text, "; another record has %s", VIZ_COUNTED(most, finding->unit));
    return g_string_free(text, FALSE);
}

static void pair(struct baseline *baseline, struct finding *finding, enum entry_match pairing)
{
    g_autofree char *family = pairing == MOVED_TO_CALLEE ? signature_at_caller(finding)
                                                         : signature_family(finding->signature);
    struct entry *entry = smallest_pair(baseline, finding, family, pairing);
    if (!entry && pairing == WORSE)
        finding->reason = g_strdup("not in the baseline");
    if (!entry)
        return;
    entry->finding = finding;
    if (pairing == WORSE) {
        finding->reason = describe_worsening(entry, finding);
    } else {
        finding->outcome = VIZ_KNOWN;
        finding->reason = g_strdup(entry->comment ?: "in the baseline");
    }
}

void baseline_apply(struct baseline *baseline, struct findings *findings)
{
    for (enum entry_match pairing = SAME_AMOUNT; pairing <= WORSE; pairing++) {
        for (unsigned i = 0; i < findings->all->len; i++) {
            struct finding *finding = findings->all->pdata[i];
            if (finding->severity != VIZ_SEVERITY_NOTE && finding->outcome != VIZ_KNOWN)
                pair(baseline, finding, pairing);
        }
    }
}

static const char *why_missed(const struct entry *entry, const GPtrArray *searches)
{
    return searches_why_missed(searches, entry->signature, entry->conditions);
}

void baseline_show_unused(const struct baseline *baseline, const GPtrArray *searches,
                          struct viz_node *document)
{
    struct viz_node *fixed = viz_list(document, "fixed", "In the baseline, but not found");
    struct viz_node *unchecked =
        viz_list(document, "unchecked", "In the baseline, but not looked for");
    for (unsigned i = 0; baseline && i < baseline->entries->len; i++) {
        const struct entry *entry = baseline->entries->pdata[i];
        const char *why = entry->finding ? NULL : why_missed(entry, searches);
        if (why)
            viz_paragraph(unchecked, VIZ_CAUTION, "%s (%s)", entry->signature, why);
        else if (!entry->finding)
            viz_paragraph(fixed, VIZ_GOOD, "%s", entry->signature);
    }
}

/* Appends nothing for NULL. */
static void append_string(GString *text, const char *before, const char *value)
{
    if (!value)
        return;
    cJSON string = {.type = cJSON_String, .valuestring = (char *)value};
    char *quoted = cJSON_PrintUnformatted(&string);
    if (!quoted)
        g_error("out of memory");
    g_string_append(g_string_append(text, before), quoted);
    cJSON_free(quoted);
}

static void append_entry(GString *text, const struct entry *entry)
{
    append_string(text, "{\"signature\": ", entry->signature);
    append_string(text, ", \"severity\": ", viz_severity_name(entry->severity));
    /* cJSON would print these as doubles. */
    g_string_append_printf(text, ", \"count\": %" PRId64 ", \"bytes\": %" PRId64, entry->count,
                           entry->bytes);
    for (unsigned i = 0; i < entry->conditions->len; i++)
        append_string(text, i ? ", " : ", \"conditions\": [", entry->conditions->pdata[i]);
    g_string_append(text, entry->conditions->len ? "]" : "");
    append_string(text, ", \"caller\": ", entry->caller);
    append_string(text, ", \"comment\": ", entry->comment);
    g_string_append_c(text, '}');
}

/* The entries of the next baseline, while they are gathered. */
struct update {
    const struct baseline *previous;
    const GPtrArray *searches;
    GPtrArray *entries;
    GHashTable *signatures, *covered_findings;
    GPtrArray *made_entries, *made_texts;
};

/* A run that saw only a part of a cause can raise its entry, but not lower it. */
static void keep_entry(struct update *update, struct entry *entry)
{
    if (entry->finding) {
        struct amount amount = amount_of(entry->finding);
        if (entry->finding->outcome != VIZ_KNOWN) {
            entry->severity = MIN(entry->severity, entry->finding->severity);
            entry->count = MAX(entry->count, amount.count);
            entry->bytes = MAX(entry->bytes, amount.bytes);
        }
        g_hash_table_add(update->covered_findings, (void *)entry->finding);
    }
    g_hash_table_add(update->signatures, (void *)entry->signature);
    g_ptr_array_add(update->entries, entry);
}

/* An entry that was kept may have the finding's number. */
static const char *free_signature(struct update *update, const char *signature)
{
    g_autofree char *family = signature_family(signature);
    for (unsigned number = 2; g_hash_table_contains(update->signatures, signature); number++) {
        char *numbered = g_strdup_printf("%s#%u", family, number);
        g_ptr_array_add(update->made_texts, numbered);
        signature = numbered;
    }
    g_hash_table_add(update->signatures, (void *)signature);
    return signature;
}

static void add_entry(struct update *update, const struct finding *finding)
{
    struct entry *entry = entry_new();
    entry->signature = free_signature(update, finding->signature);
    const struct entry *old = g_hash_table_lookup(update->previous->by_signature, entry->signature);
    char *caller = signature_at_caller(finding);
    struct amount amount = amount_of(finding);
    entry->severity = finding->severity;
    entry->count = amount.count;
    entry->bytes = amount.bytes;
    entry->caller = caller;
    entry->comment = old ? old->comment : NULL;
    searches_add_conditions(update->searches, finding, entry->conditions);
    g_ptr_array_add(update->made_texts, caller);
    g_ptr_array_add(update->made_entries, entry);
    g_ptr_array_add(update->entries, entry);
}

static int by_signature(const void *a, const void *b)
{
    return strcmp((*(struct entry *const *)a)->signature, (*(struct entry *const *)b)->signature);
}

static char *file_text(const struct baseline *previous, const GPtrArray *sorted)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{\n  \"format\": %d,\n", BASELINE_FORMAT);
    if (previous->comment) {
        g_string_append(text, "  \"comment\": ");
        append_string(text, "", previous->comment);
        g_string_append(text, ",\n");
    }
    g_string_append(text, "  \"findings\": [");
    for (unsigned i = 0; i < sorted->len; i++) {
        g_string_append(text, i ? ",\n    " : "\n    ");
        append_entry(text, sorted->pdata[i]);
    }
    g_string_append(text, "\n  ]\n}\n");
    return g_string_free(text, FALSE);
}

char *baseline_text(struct baseline *previous, struct findings *findings, const GPtrArray *searches)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GHashTable) signatures = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) made_entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GPtrArray) made_texts = g_ptr_array_new_with_free_func(g_free);
    struct update update = {previous, searches,     entries,   signatures,
                            covered,  made_entries, made_texts};

    baseline_apply(previous, findings);
    for (unsigned i = 0; i < previous->entries->len; i++)
        if (why_missed(previous->entries->pdata[i], searches))
            keep_entry(&update, previous->entries->pdata[i]);
    for (unsigned i = 0; i < findings->all->len; i++) {
        struct finding *finding = findings->all->pdata[i];
        if (finding->severity != VIZ_SEVERITY_NOTE && !g_hash_table_contains(covered, finding))
            add_entry(&update, finding);
        /* The verdict is that of the new baseline. */
        finding->outcome = VIZ_UNJUDGED;
        g_clear_pointer(&finding->reason, g_free);
    }
    g_ptr_array_sort(entries, by_signature);
    return file_text(previous, entries);
}
