/* Reads findings and the survey, and writes the probe files that a hunt gives itself. */
#include "commands/hunt/lessons.h"

#include "commands/hunt/lessons.sql.h"
#include "core/arrays.h"

#include <cJSON.h>
#include <string.h>

enum { MOST_OBJECTS = 100, MOST_FUNCTIONS = 1500, FRAMES_OF_A_LIBRARY = 4 };

static bool is_leak(const struct finding *finding)
{
    return kind_table[finding->kind].traits & KIND_IS_LEAK &&
           finding->severity <= VIZ_SEVERITY_WARNING;
}

static bool is_about_blocks(const struct finding *finding)
{
    return g_str_equal(finding->unit, "blocks");
}

struct outcome lessons_outcome(struct context *context, const struct findings *findings)
{
    struct outcome outcome = {0};
    EACH_ROW (orphans, sql_orphans(context->record))
        outcome.open++;
    EACH_POINTER (const struct finding, finding, findings->all) {
        outcome.leaks += is_leak(finding);
        outcome.counted += is_leak(finding) && !is_about_blocks(finding) && finding->site;
        outcome.grows |= is_leak(finding) && finding->kind != KIND_LOST;
        outcome.open += is_leak(finding) && is_about_blocks(finding) &&
                        !(finding->has_sure_owner && finding->confidence == CONFIDENCE_EXACT);
    }
    return outcome;
}

const char *lessons_new_gap(struct context *later, struct context *earlier)
{
    const struct first_gap_row *gap =
        sql_first_gap(earlier->record) ? NULL : sql_first_gap(later->record);
    return gap ? context_text(later, gap->message) : NULL;
}

static const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void add_once(GPtrArray *names, const char *name)
{
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

GString *lessons_probe_options(struct context *context)
{
    GString *options = g_string_new(NULL);
    EACH_ROW (probe, sql_built_in_probes(context->record))
        g_string_append_printf(options, " --probe %s", probe->name);
    return options;
}

static void add_libraries(struct context *context, GPtrArray *libraries,
                          const struct viz_stack *stack)
{
    for (size_t i = 0; stack && i < MIN(stack->count, FRAMES_OF_A_LIBRARY); i++) {
        const char *module = stack->frames[i]->module;
        if (module && !sql_probed_library(context->record, module) &&
            g_regex_match_simple("^(/usr)?/(lib|bin)(?!.*/lib(c|stdc\\+\\+)\\.so)", module, 0, 0))
            add_once(libraries, file_name(module));
    }
}

GPtrArray *lessons_libraries(struct context *context, const struct findings *findings)
{
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    EACH_POINTER (const struct finding, finding, findings->all)
        add_libraries(context, libraries,
                      is_leak(finding) && is_about_blocks(finding) ? finding->stack : NULL);
    EACH_ROW (orphans, sql_orphans(context->record))
        add_libraries(context, libraries, context_stack(context, orphans->stack));
    return libraries;
}

static cJSON *list_of(const GPtrArray *texts)
{
    return texts->len ? cJSON_CreateStringArray((const char *const *)texts->pdata, (int)texts->len)
                      : cJSON_CreateArray();
}

/* Takes `functions` and `objects`, which may be NULL. */
static char *probe_text(cJSON *functions, const GPtrArray *libraries, cJSON *objects)
{
    cJSON *probe = cJSON_CreateObject();
    cJSON_AddNumberToObject(probe, "format", 1);
    cJSON_AddStringToObject(probe, "name", "counts");
    cJSON *counts = cJSON_AddObjectToObject(probe, "counts");
    if (objects)
        cJSON_AddItemToObject(counts, "objects", objects);
    cJSON_AddItemToObject(counts, "functions", functions);
    if (libraries->len)
        cJSON_AddItemToObject(counts, "libraries", list_of(libraries));
    char *printed = cJSON_PrintUnformatted(probe), *text = g_strdup(printed);
    cJSON_free(printed);
    cJSON_Delete(probe);
    return text;
}

char *lessons_survey(const GPtrArray *libraries)
{
    return probe_text(cJSON_CreateString("*"), libraries, NULL);
}

struct count {
    int64_t site, offset, shift, bytes; /* the last is 0 if it varies */
    const char *type;
    bool leaks, omits_first;
};

static GArray *read_counts(struct context *context, bool with_growth)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(struct count));
    /* The scan has found their count, though it may never have changed. */
    EACH_ROW (row, sql_orphans(context->record))
        g_array_append_vals(counts, (&(struct count){row->site, row->offset, .leaks = true}),
                            row->offset != ABSENT);
    int64_t last_site = 0;
    EACH_ROW (row, sql_counts(context->record, with_growth)) {
        struct count count = {row->site,
                              row->offset,
                              row->shift,
                              row->least_bytes == row->most_bytes ? row->most_bytes : 0,
                              context_text(context, row->type),
                              row->leaks,
                              row->least < 0};
        g_array_append_vals(counts, &count, row->site != last_site);
        last_site = row->site;
    }
    return counts;
}

static bool is_like(const struct count *a, const struct count *b)
{
    return a->offset == b->offset && a->shift == b->shift && a->bytes == b->bytes;
}

static void add_object(cJSON *objects, const GArray *counts, const struct count *count,
                       GString *types)
{
    const char *type = NULL;
    bool omits_first = false, is_mixed = false;
    for (const struct count *each = (const void *)counts->data;
         each < (const struct count *)(const void *)counts->data + counts->len; each++) {
        if (is_like(each, count) && each->leaks && each < count)
            return;
        omits_first |= each->offset == count->offset && each->omits_first;
        is_mixed |= is_like(each, count) && type && each->type && each->type != type;
        type = type ?: is_like(each, count) ? each->type : NULL;
    }
    type = type && !is_mixed ? type : "object";
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", type);
    if (count->bytes)
        cJSON_AddNumberToObject(object, "bytes", (double)count->bytes);
    cJSON_AddNumberToObject(object, "offset", (double)count->offset);
    if (count->shift)
        cJSON_AddNumberToObject(object, "shift", (double)count->shift);
    if (omits_first)
        cJSON_AddTrueToObject(object, "omits_first");
    /* The first that fits a block is taken. */
    if (count->bytes)
        cJSON_InsertItemInArray(objects, 0, object);
    else
        cJSON_AddItemToArray(objects, object);
    const char *shown = g_str_equal(type, "object") ? "blocks of unknown type" : type;
    if (!strstr(types->str, shown))
        g_string_append_printf(types, "%s%s", types->len ? ", " : "", shown);
}

char *lessons_counts(struct context *context, bool with_growth, const GPtrArray *libraries,
                     GString *types)
{
    g_autoptr(GArray) counts = read_counts(context, with_growth);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
    cJSON *objects = cJSON_CreateArray();
    for (unsigned i = 0; i < counts->len && cJSON_GetArraySize(objects) < MOST_OBJECTS; i++) {
        const struct count *count = &g_array_index(counts, struct count, i);
        if (count->leaks) {
            add_object(objects, counts, count, types);
            g_hash_table_add(offsets, GSIZE_TO_POINTER(count->offset));
        }
    }
    /* A busy function may have used up its ration on objects that do not leak. */
    for (unsigned i = 0; i < counts->len && functions->len < MOST_FUNCTIONS; i++) {
        const struct count *count = &g_array_index(counts, struct count, i);
        if (g_hash_table_contains(offsets, GSIZE_TO_POINTER(count->offset)))
            EACH_ROW (changer, sql_changers(context->record, count->site, count->offset))
                add_once(functions,
                         changer->function && *changer->function ? changer->function : NULL);
    }
    if (functions->len)
        return probe_text(list_of(functions), libraries, objects);
    cJSON_Delete(objects);
    return NULL;
}
