/* Puts values into words for people. */
#include "words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *viz_severity_name(enum viz_severity severity)
{
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

const char *viz_outcome_name(enum viz_outcome outcome)
{
    static const char *const names[] = {NULL, "pass", "fail", "incomplete", "suppressed", "known"};
    return names[outcome];
}

const char *viz_emphasis_name(enum viz_emphasis emphasis)
{
    static const char *const names[] = {"plain", "muted", "good", "caution", "guilty", "dead"};
    return names[emphasis];
}

static char *grouped(int64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, number);
    for (gssize at = (gssize)text->len - 3; at > (number < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

/* `units` ends with NULL, and each is `step` times the one before. */
static char *scaled(double value, double step, const char *const *units)
{
    for (; units[1] && fabs(value) >= step - 0.5; units++)
        value /= step;
    double tenths = round(value * 10);
    int decimals = fabs(value) < 100 && fmod(tenths, 10) != 0;
    return g_strdup_printf("%.*f %s", decimals, value, *units);
}

static char *duration(int64_t nanoseconds)
{
    double seconds = (double)nanoseconds / 1e9;
    if (fabs(seconds) >= 120)
        return scaled(seconds / 60, 60, (const char *[]){"min", "h", NULL});
    return scaled((double)nanoseconds, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

const char *words_path(const char *path, const char *root)
{
    if (!root || !g_str_has_prefix(path, root))
        return path;
    const char *rest = path + strlen(root);
    return *rest == '/' ? rest + 1 : path;
}

char *words_location(const struct viz_frame *frame, const char *root)
{
    if (frame->file && frame->line)
        return g_strdup_printf("%s:%" PRIu32, words_path(frame->file, root), frame->line);
    if (frame->file)
        return g_strdup(words_path(frame->file, root));
    if (!frame->module)
        return g_strdup_printf("0x%" PRIx64, frame->offset);
    g_autofree char *module = g_path_get_basename(frame->module);
    return g_strdup_printf("%s+0x%" PRIx64, module, frame->offset);
}

char *words_frame(const struct viz_frame *frame, const char *root)
{
    g_autofree char *location = words_location(frame, root);
    if (!frame->function)
        return g_steal_pointer(&location);
    g_autofree char *name = viz_readable_name(frame->function);
    return g_strdup_printf("%s (%s)", name, location);
}

char *words_value(struct viz_value value, const char *root)
{
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    if (value.is_change && value.integer > 0) {
        value.is_change = false;
        g_autofree char *size = words_value(value, root);
        return g_strconcat("+", size, NULL);
    }
    switch (value.type) {
    case VIZ_TEXT:
        return g_strdup(value.text ? value.text : "");
    case VIZ_FLAG:
        return g_strdup(value.integer ? "yes" : "no");
    case VIZ_ID:
        return g_strdup_printf("%" PRId64, value.integer);
    case VIZ_COUNT:
        return grouped(value.integer);
    case VIZ_BYTES:
        return scaled((double)value.integer, 1024, sizes);
    case VIZ_DURATION:
        return duration(value.integer);
    case VIZ_NUMBER:
        return fabs(value.number) >= 1000 && fabs(value.number) < 1e18
                   ? grouped(llround(value.number))
                   : g_strdup_printf("%.3g", value.number);
    case VIZ_SHARE:
        if (value.number > 0 && value.number < 0.0001)
            return g_strdup("<0.01%");
        return g_strdup_printf(fabs(value.number) < 1 ? "%.3g%%" : "%.0f%%", value.number * 100);
    case VIZ_FRAME:
        return value.frame ? words_frame(value.frame, root) : g_strdup("an unknown line");
    default:
        return g_strdup("");
    }
}

struct viz_words viz_words(struct viz_value value)
{
    g_autofree char *folder = NULL;
    if (value.type == VIZ_FRAME && value.frame && value.frame->file)
        folder = g_path_get_dirname(value.frame->file);
    g_autofree char *text = words_value(value, folder);

    struct viz_words words;
    if (g_strlcpy(words.text, text, sizeof words.text) >= sizeof words.text) {
        char *cut = g_utf8_find_prev_char(words.text, words.text + sizeof words.text - 3);
        g_strlcpy(cut ? cut : words.text, "...", sizeof "...");
    }
    return words;
}

struct viz_words viz_counted(int64_t count, const char *plural)
{
    g_autoptr(GString) noun = g_string_new(plural);
    size_t end = strcspn(plural, " ");
    if (end == 0 || plural[end - 1] != 's')
        end = noun->len;
    if (count == 1 && end > 0 && plural[end - 1] == 's') {
        g_autofree char *word = g_strndup(plural, end);
        bool takes_y = g_str_has_suffix(word, "ies");
        size_t ending = takes_y ? 3 : g_str_has_suffix(word, "sses") ? 2 : 1;
        g_string_erase(noun, (gssize)(end - ending), (gssize)ending);
        g_string_insert(noun, (gssize)(end - ending), takes_y ? "y" : "");
    }
    g_autofree char *number = grouped(count);
    g_autofree char *text = g_strconcat(number, " ", noun->str, NULL);
    return viz_words(viz_text(text));
}

char *words_amount(const struct viz_finding *finding)
{
    GString *text = g_string_new(VIZ_COUNTED(finding->count, finding->unit));
    bool is_estimate = finding->bytes && finding->has_estimated_bytes;
    if (finding->bytes)
        g_string_append_printf(text, ", %s%s", is_estimate ? "an estimated " : "",
                               VIZ_WORDS(viz_bytes(finding->bytes)));
    g_string_append_printf(text, ", %s%s", finding->confidence, is_estimate ? " line" : "");
    return g_string_free(text, FALSE);
}

const char *words_release_label(const struct viz_finding *finding)
{
    const struct viz_frame *release = finding->release_site;
    if (!release || release == finding->site)
        return NULL;
    /* The inside of a global container's destructor, say, tells the user nothing. */
    if (release->foreign && finding->site && !finding->site->foreign)
        return NULL;
    return finding->release_label ?: "released at";
}

GPtrArray *words_short_stack(const struct viz_stack *stack, const struct viz_frame *site,
                             size_t most, size_t *left_out)
{
    size_t first_own = 0, site_at = 0;
    while (first_own < stack->count && stack->frames[first_own]->foreign)
        first_own++;
    while (site_at < stack->count && stack->frames[site_at] != site)
        site_at++;
    bool all_foreign = first_own == stack->count;

    GPtrArray *shown = g_ptr_array_new();
    *left_out = 0;
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->frames[i]->foreign && !all_foreign && i + 1 != first_own)
            continue;
        if (shown->len < most || (site_at < stack->count && i <= site_at + 1))
            g_ptr_array_add(shown, (void *)stack->frames[i]);
        else
            ++*left_out;
    }
    return shown;
}
