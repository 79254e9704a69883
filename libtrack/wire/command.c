/* Decides how much of each word of a command line is safe to store. */
#include "command.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEFT_OUT "..."
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_OPTION_NAME = 48 };

/* An automounter could keep the program waiting for a path that it never meant to open. */
static bool names_file(const char *word)
{
    struct stat status;
    return syscall(SYS_newfstatat, AT_FDCWD, word, &status,
                   AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) == 0;
}

static const char *program_name(const char *first_word, const char *executed)
{
    const char *slash = strrchr(executed, '/');
    bool is_genuine = (slash && strcmp(first_word, slash + 1) == 0) || names_file(first_word);
    return is_genuine ? first_word : executed;
}

static bool is_letter(char character)
{
    return character && strchr(LETTERS, character);
}

/* The length of "--name", "--name=" or "-n" at the start of the word, or 0 if it is no option. */
static size_t option_length(const char *word)
{
    if (word[0] != '-')
        return 0;
    /* Nothing tells the options -abc from the option -a with the value bc. */
    if (is_letter(word[1]))
        return strpbrk(word, " \t\n") ? 0 : 2;
    if (word[1] != '-' || !is_letter(word[2]))
        return 0;
    size_t length = strspn(word, LETTERS "0123456789-_.");
    if (length > LONGEST_OPTION_NAME)
        return 0;
    return word[length] == '=' ? length + 1 : word[length] ? 0 : length;
}

/* Whether the word after this one is a value even if it looks like an option. */
static bool announces_secret(const char *word)
{
    static const char *const endings[] = {"-p",  "pass",   "passwd", "password", "passphrase",
                                          "pwd", "secret", "token",  "key",      "auth"};
    size_t length = strlen(word);
    for (size_t i = 0; word[0] == '-' && i < sizeof endings / sizeof *endings; i++) {
        size_t ending = strlen(endings[i]), same = 0;
        const char lower_case = 'a' - 'A';
        while (ending <= length && same < ending &&
               (word[length - ending + same] | lower_case) == endings[i][same])
            same++;
        if (same == ending)
            return !strchr(word, '=');
    }
    return false;
}

static size_t safe_length(const char *word, bool may_be_option)
{
    bool is_dashes = strcmp(word, "-") == 0 || strcmp(word, "--") == 0;
    return is_dashes || names_file(word) ? strlen(word) : may_be_option ? option_length(word) : 0;
}

static char *append(char *at, const char *end, const char *text, size_t length)
{
    size_t room = (size_t)(end - at);
    return mempcpy(at, text, length < room ? length : room);
}

void wire_command_write(const struct wire_command *command, char *line, size_t size)
{
    const char *words_end = command->words + command->bytes, *previous = "";
    const char *end = line + size - 1;
    char *at = line;
    bool options_ended = false;
    for (const char *word = command->words; word < words_end && at < end;
         previous = word, word += strlen(word) + 1) {
        bool is_first = word == command->words, is_cut = word + strlen(word) == words_end;
        const char *text =
            is_first && !command->keeps_arguments ? program_name(word, command->executed) : word;
        size_t length = strlen(text);
        if (!is_first && !command->keeps_arguments)
            length = is_cut ? 0 : safe_length(word, !options_ended && !announces_secret(previous));
        options_ended |= strcmp(word, "--") == 0;
        at = append(at, end, " ", !is_first);
        at = append(at, end, text, length);
        if (text[length])
            at = append(at, end, LEFT_OUT, strlen(LEFT_OUT));
    }
    *at = '\0';
}
