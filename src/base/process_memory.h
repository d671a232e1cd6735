/* process_memory.h - how much memory this process has, as the kernel counts it. */
#ifndef SD3_BASE_PROCESS_MEMORY_H
#define SD3_BASE_PROCESS_MEMORY_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In bytes. All zero if /proc does not say. */
struct process_memory {
    uint64_t address_space;
    uint64_t resident;
    uint64_t shared; /* The part of `resident` that is files, the ring among them. */
    uint64_t data;
};

static inline struct process_memory measure_process_memory(void)
{
    char line[160] = "", *rest = line;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    uint64_t fields[6];
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        fields[i] = strtoul(rest, &rest, 10) * (size_t)getpagesize();
    return (struct process_memory){fields[0], fields[1], fields[2], fields[5]};
}

#endif
