/* A stack as LeakSanitizer and valgrind show it, which is what their suppressions go by. */
#ifndef REPORT_TOOL_FRAMES_H
#define REPORT_TOOL_FRAMES_H

#include <glib.h>
#include <record.h>
#include <stdbool.h>
#include <stdint.h>

/* Any text may be NULL. */
struct tool_frame {
    const char *function;  /* as our reports name it */
    const char *symbol;    /* as the compiler wrote it, if that is another */
    const char *full_name; /* demangled, with parameters; otherwise `function` */
    char **aliases;        /* further symbols of its code */
    const char *file, *module, *real_module;
    uint32_t line;
    bool is_inlined;
    bool is_allocator; /* the tool's own first frame; nameless in older records */
};

struct tool_frames *tool_frames_new(struct record *record);
void tool_frames_free(struct tool_frames *frames);

/* Innermost first. It lasts until another stack is asked for. */
const GPtrArray *tool_frames_of(struct tool_frames *frames, int64_t stack);

/* Demanglers disagree on whether to write "> >". */
void close_up_angles(char *name);

#endif
