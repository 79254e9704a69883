/* Only rules are stored: a file that was named by mistake must not end up in the record. */
#include "processes/leak_settings.h"

#include "processes/leak_settings.sql.h"
#include "state/modules.h"

#include <string.h>
#include <sys/stat.h>
#include <wire/scan.h>

enum { LARGEST_FILE = 16 << 20 };

static void use_source(struct process *process, const char *source)
{
    process->has_leak_rules = true;
    sql_use_source(process->run->record, process->id, source);
}

static void add_line(struct process *process, const char *source, int64_t number, const char *text)
{
    static const char prefix[] = "leak:";
    g_autofree char *line = g_strstrip(g_utf8_make_valid(text, -1));
    if (g_str_has_prefix(line, prefix) && line[strlen(prefix)])
        sql_add_rule(process->run->record, source, number, line + strlen(prefix));
    else if (*line && *line != '#')
        run_note(process->run, 0, "%s has lines that are not \"leak:PATTERN\"; they were left out",
                 source);
}

static char *source_in_program(const struct process *process, enum wire_leak_hook hook)
{
    return g_strdup_printf("%s of %s", wire_leak_hook_name(hook), process->identity->executable);
}

static void turn_off(struct process *process, enum wire_leak_hook hook)
{
    g_autofree char *source = source_in_program(process, hook);
    sql_add_rule(process->run->record, source, 0, NULL);
    use_source(process, source);
}

static void read_rules(struct process *process, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autofree char *source = g_utf8_make_valid(path, -1), *text = NULL;
    use_source(process, source);
    if (!g_hash_table_add(process->run->rule_files, (void *)run_text(process->run, source)))
        return;
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        run_note(process->run, 0,
                 "LeakSanitizer's suppressions were not applied: %s is no readable file of at most "
                 "16 MiB",
                 source);
        return;
    }
    size_t skipped = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    g_auto(GStrv) lines = g_strsplit(text + skipped, "\n", -1);
    for (int64_t i = 0; lines[i]; i++)
        add_line(process, source, i + 1, lines[i]);
}

/* The last value of an option, or NULL. Values may be quoted. */
static char *option_in(const char *options, const char *name)
{
    static const char separators[] = " ,:\n\t\r";
    char *found = NULL;
    for (const char *at = options; *(at += strspn(at, separators));) {
        size_t length = strcspn(at, "= ,:\n\t\r");
        const char *value = at + length + (at[length] == '=');
        bool is_quoted = *value == '"' || *value == '\'';
        const char *end =
            is_quoted ? strchrnul(value + 1, *value) : value + strcspn(value, separators);
        if (length == strlen(name) && strncmp(at, name, length) == 0) {
            g_free(found);
            found = g_strndup(value + is_quoted, (size_t)(end - value - is_quoted));
        }
        at = end + (is_quoted && *end);
    }
    return found;
}

static bool says_no(const char *value)
{
    return value && g_strv_contains((const char *const[]){"0", "no", "false", NULL}, value);
}

/*
 * Jobs often set detect_leaks=0 because the sanitizer cannot run there, so only the program itself
 * may turn the check off.
 */
static void take_options(struct process *process, const char *text, size_t split,
                         const char *folder)
{
    g_autofree char *defaults = g_strndup(text, split);
    const char *given = text + strlen(defaults);
    g_autofree char *by_default = option_in(defaults, "detect_leaks");
    g_autofree char *by_user = option_in(given, "detect_leaks");
    if (says_no(by_default) && (!by_user || says_no(by_user)))
        turn_off(process, WIRE_HOOK_OPTIONS);
    g_autofree char *name = option_in(given, "suppressions") ?: option_in(defaults, "suppressions");
    if (!name || !*name)
        return;
    g_autofree char *beside = g_path_get_dirname(process->identity->executable);
    g_autofree char *here = g_canonicalize_filename(name, *folder == '/' ? folder : "/");
    g_autofree char *there = g_canonicalize_filename(name, *beside == '/' ? beside : "/");
    bool is_there =
        !g_file_test(here, G_FILE_TEST_EXISTS) && g_file_test(there, G_FILE_TEST_EXISTS);
    read_rules(process, is_there ? there : here);
}

void leak_settings_apply(struct process *process, const struct event *event)
{
    const uint64_t *argument = event->argument;
    const char *text = event->text[0] ?: "";
    if (event->kind == WIRE_ALLOCATOR_CALL) {
        address_id address = modules_code_at(process->modules, argument[0] - 1);
        if (address && g_str_is_ascii(text))
            sql_add_allocator_call(process->run->record, address, text);
    } else if (argument[0] == WIRE_LEAK_RULE) {
        g_autofree char *source = source_in_program(process, WIRE_HOOK_RULES);
        add_line(process, source, (int64_t)argument[1], text);
        use_source(process, source);
    } else if (argument[0] == WIRE_LEAK_OPTIONS) {
        take_options(process, text, MIN(argument[1], strlen(text)), event->text[1] ?: "");
    } else {
        turn_off(process, WIRE_HOOK_TURNED_OFF);
    }
}

void leak_settings_inherit(struct process *child, const struct process *parent)
{
    child->has_leak_rules = parent->has_leak_rules;
    if (child->has_leak_rules)
        sql_inherit_sources(child->run->record, child->id, parent->id);
}
