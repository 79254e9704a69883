/* Finds the track command. */
#include "api/loader.h"
#include "api/start.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The build says where the command is installed. */
#ifndef TRACK_COMMAND_PATH
#define TRACK_COMMAND_PATH ""
#endif

static bool find_beside_library(char path[PATH_MAX])
{
    static const char library_name[] = "libtrack.so";
    char library[PATH_MAX];
    const char *file = trk_own_file();
    if (!file || strncmp(basename(file), library_name, strlen(library_name)) != 0 ||
        !realpath(file, library))
        return false;
    int folder_length = (int)(basename(library) - library);
    return snprintf(path, PATH_MAX, "%.*s../bin/track", folder_length, library) < PATH_MAX &&
           access(path, X_OK) == 0;
}

const char *trk_locate_command(char buffer[PATH_MAX])
{
    const char *chosen = secure_getenv("TRACK_COMMAND");
    if (chosen && *chosen)
        return chosen;
    if (find_beside_library(buffer))
        return buffer;
    return access(TRACK_COMMAND_PATH, X_OK) == 0 ? TRACK_COMMAND_PATH : "track";
}
