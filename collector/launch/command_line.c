/* Gathers the words of a command, and writes them as the recorder does. */
#include "launch/command_line.h"

#include <glib.h>
#include <string.h>
#include <wire/command.h>

static char *write_line(struct wire_command command)
{
    /* At worst, a word of one letter and its terminator become " ...". */
    size_t size = strlen(command.executed) + 2 * command.bytes + sizeof " ...";
    char *line = g_malloc(size);
    wire_command_write(&command, line, size);
    return line;
}

char *command_line_of_words(char *const *words, bool keeps_arguments)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    g_assert(words[0]);
    for (char *const *word = words; *word; word++)
        g_string_append_len(joined, *word, (gssize)strlen(*word) + 1);
    return write_line((struct wire_command){joined->str, joined->len, words[0], keeps_arguments});
}

char *command_line_executable(pid_t pid)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
    return g_file_read_link(link, NULL) ?: g_strdup_printf("process %d", pid);
}

char *command_line_of_process(pid_t pid, const char *executable, bool keeps_arguments)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *words = NULL;
    size_t bytes = 0;
    if (!g_file_get_contents(path, &words, &bytes, NULL) || !bytes)
        return g_strdup(executable);
    return write_line((struct wire_command){words, bytes, executable, keeps_arguments});
}
