/* Matches types and lines as people type them. */
#include "analyses/owners/subject.h"

#include "analyses/owners/subject.sql.h"
#include "core/arrays.h"
#include "core/glob.h"
#include "core/site.h"
#include "input/spelling.h"

#include <string.h>

enum { MOST_MISSES = 5 };

enum omission { OMIT_NAMESPACES = 1, OMIT_ARGUMENTS = 2, OMISSIONS = 4 };

static bool is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t noise_at(const char *text)
{
    static const char *const noise[] = {"(anonymous namespace)::", "struct", "class", "union",
                                        "const"};
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        if (g_str_has_prefix(text, noise[i]) && (i == 0 || !is_in_name(text[strlen(noise[i])])))
            return strlen(noise[i]);
    return *text == ' ';
}

/* Without spaces and keywords, and without what `omit` says. */
static char *plain_name(const char *type, unsigned omit)
{
    GString *name = g_string_new(NULL);
    int depth = 0;
    for (const char *at = type; *at;) {
        size_t noise = at == type || *at == ' ' || !is_in_name(at[-1]) ? noise_at(at) : 0;
        if (noise) {
            at += noise;
        } else if (omit & OMIT_NAMESPACES && g_str_has_prefix(at, "::") &&
                   !(depth && omit & OMIT_ARGUMENTS)) {
            while (name->len && is_in_name(name->str[name->len - 1]))
                g_string_truncate(name, name->len - 1);
            at += 2;
        } else {
            depth += *at == '<';
            if (!depth || !(omit & OMIT_ARGUMENTS))
                g_string_append_c(name, *at);
            depth -= *at++ == '>' && depth;
        }
    }
    return g_string_free(name, FALSE);
}

/* Tries "game::Pool<int>::Node", then "Pool<int>::Node" and "Node". */
static bool fits_an_ending(const char *pattern, const char *name)
{
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (!depth && g_str_has_prefix(at, "::") && glob_matches(pattern, at + 2))
            return true;
    }
    return glob_matches(pattern, name);
}

bool subject_fits_type(const char *typed, const char *type)
{
    g_autofree char *pattern = plain_name(typed, 0);
    bool fits = glob_matches(typed, type);
    for (unsigned omit = 0; type && !fits && omit < OMISSIONS; omit++) {
        g_autofree char *name = plain_name(type, omit);
        fits = fits_an_ending(pattern + (g_str_has_prefix(pattern, "::") ? 2 : 0), name);
    }
    return fits;
}

/* To its user, the elements of a map are keys and values rather than pairs. */
static bool fits_half_of_pair(const char *typed, const char *type)
{
    if (!g_str_has_prefix(type, "std::pair<"))
        return false;
    int depth = 0;
    for (const char *start = strchr(type, '<') + 1, *at = start; *at && depth >= 0; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth < 0 || (depth == 0 && *at == ',')) {
            g_autofree char *half = g_strndup(start, at - start);
            if (subject_fits_type(typed, half))
                return true;
            start = at + 1;
        }
    }
    return false;
}

/* Gives the file of FILE:LINE, or NULL. */
static char *split_line(const char *typed, guint64 *line)
{
    const char *colon = strrchr(typed, ':');
    typed += g_str_has_prefix(typed, "./") ? 2 : 0;
    return colon && colon > typed &&
                   g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT32, line, NULL)
               ? g_strndup(typed, colon - typed)
               : NULL;
}

/* The compiler may have been given a shorter or longer path than the user's. */
static bool fits_file(const char *typed, const char *file)
{
    return file && (glob_matches_path(typed, file) || glob_matches_path(file, typed));
}

bool subject_fits_stack(const char *typed, const struct viz_stack *stack)
{
    guint64 line;
    g_autofree char *file = split_line(typed, &line);
    for (size_t i = 0; file && i < stack->count; i++)
        if (stack->frames[i]->line == line && fits_file(file, stack->frames[i]->file))
            return true;
    return false;
}

static bool fits_lambda(const char *typed, const struct heap_group *group)
{
    g_autofree char *place = g_path_get_basename(typed);
    g_autofree char *name = g_strconcat("lambda at ", place, NULL);
    return heap_is_lambda(group) &&
           (g_str_equal(typed, "lambda") || g_str_equal(group->type, name));
}

static bool fits_group_type(const char *typed, const struct heap_group *group, GHashTable *known)
{
    void *fits;
    if (!g_hash_table_lookup_extended(known, group->type, NULL, &fits)) {
        fits = GINT_TO_POINTER(subject_fits_type(typed, group->type) || fits_lambda(typed, group) ||
                               fits_half_of_pair(typed, group->type));
        g_hash_table_insert(known, (void *)group->type, fits);
    }
    return fits;
}

static bool fits_origin(const struct subject *subject, const struct heap_group *group)
{
    return (subject->text && subject_fits_stack(subject->text, group->stack)) ||
           (subject->stacks && g_hash_table_contains(subject->stacks, group->stack));
}

/* What a constructor allocates is on the same line's stacks, but only a part of the object. */
static bool is_part(const struct subject *subject, const struct heap_group *group)
{
    const struct heap_group *holder = group->field->holder;
    return holder && !holder->is_storage && fits_origin(subject, holder) &&
           (holder->type != group->type || site_of(holder->stack) != site_of(group->stack));
}

GPtrArray *subject_groups(const struct subject *subject, const struct heap_tree *heap)
{
    GPtrArray *groups = g_ptr_array_new();
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct heap_group, group, heap->groups)
        if ((subject->text && group->type && fits_group_type(subject->text, group, known)) ||
            (fits_origin(subject, group) && !is_part(subject, group)))
            g_ptr_array_add(groups, group);
    return groups;
}

bool subject_is_alive(const GPtrArray *groups)
{
    EACH_POINTER (const struct heap_group, group, groups)
        if (!heap_is_expired(group->field))
            return true;
    return false;
}

bool subject_was_allocated(struct context *context, const char *typed)
{
    EACH_ROW (row, sql_stacks(context->record))
        if (subject_fits_stack(typed, context_stack(context, row->stack)))
            return true;
    return false;
}

static void add_miss(GPtrArray *misses, const char *name)
{
    if (name && misses->len < MOST_MISSES &&
        !g_ptr_array_find_with_equal_func(misses, name, g_str_equal, NULL))
        g_ptr_array_add(misses, g_strdup(name));
}

static int nearest_line_first(const void *left, const void *right, void *line)
{
    const struct viz_frame *a = *(struct viz_frame *const *)left,
                           *b = *(struct viz_frame *const *)right;
    int64_t wanted = (int64_t) * (guint64 *)line;
    return ORDER(ABS(a->line - wanted), ABS(b->line - wanted)) ?: ORDER(a->line, b->line);
}

static void find_near_lines(struct context *context, const char *file, guint64 line,
                            GPtrArray *misses)
{
    g_autofree char *wanted = g_path_get_basename(file);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    EACH_ROW (row, sql_kept_stacks(context->record)) {
        const struct viz_frame *site = site_of(context_stack(context, row->stack));
        g_autofree char *name = site && site->file ? g_path_get_basename(site->file) : NULL;
        if (name &&
            (fits_file(file, site->file) || spelling_nearest(wanted, (const char *[]){name, NULL})))
            g_ptr_array_add(frames, (void *)site);
    }
    g_ptr_array_sort_with_data(frames, nearest_line_first, &line);
    EACH_POINTER (const struct viz_frame, frame, frames) {
        g_autofree char *name = g_path_get_basename(frame->file);
        g_autofree char *place = g_strdup_printf("%s:%u", name, frame->line);
        add_miss(misses, place);
    }
}

static void find_near_names(struct context *context, const char *typed, GPtrArray *misses)
{
    g_autofree char *wanted = plain_name(typed, OMIT_NAMESPACES | OMIT_ARGUMENTS);
    g_autofree char *lower_wanted = g_ascii_strdown(wanted, -1);
    EACH_ROW (row, sql_names(context->record)) {
        g_autofree char *name = row->is_key
                                    ? g_strdup(row->name)
                                    : plain_name(row->name, OMIT_NAMESPACES | OMIT_ARGUMENTS);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (spelling_nearest(wanted, (const char *[]){name, NULL}) ||
            (strlen(wanted) > 2 && strstr(lower, lower_wanted)))
            add_miss(misses, row->name);
    }
}

char *subject_near_misses(struct context *context, const char *typed)
{
    g_autoptr(GPtrArray) misses = g_ptr_array_new_with_free_func(g_free);
    guint64 line;
    g_autofree char *file = split_line(typed, &line);
    if (file)
        find_near_lines(context, file, line, misses);
    find_near_names(context, typed, misses);
    GString *words = g_string_new(NULL);
    for (unsigned i = 0; i < misses->len; i++)
        g_string_append_printf(words, "%s\"%.100s\"%s",
                               i == 0                ? "; did you mean "
                               : i + 1 < misses->len ? ", "
                                                     : " or ",
                               (char *)misses->pdata[i], i + 1 == misses->len ? "?" : "");
    return g_string_free(words, FALSE);
}
