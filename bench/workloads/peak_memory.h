/* Lets a workload tell its own memory apart from the collector's. */
#ifndef BENCH_PEAK_MEMORY_H
#define BENCH_PEAK_MEMORY_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In KiB. */
static inline void print_peak_memory(void)
{
    char line[128];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("%ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
    if (status)
        fclose(status);
}

#endif
