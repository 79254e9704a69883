/* The ways into an allocator that do not pass through the names we export. */
#ifndef RECORDER_EXTENSIONS_H
#define RECORDER_EXTENSIONS_H

#include <stdbool.h>

void extensions_hook(bool has_own_entry_points);

/* Instead, for `track attach`. */
void extensions_detour(void);

#endif
