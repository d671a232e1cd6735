/* placement.h - which processors each worker may run on. */
#ifndef SD3_RESOURCES_PLACEMENT_H
#define SD3_RESOURCES_PLACEMENT_H

#include <pthread.h>

/*
 * Divides the processors that this process was given into `count` + 1 shares along the machine's
 * topology, and binds each thread to one. The first share is left for the calling thread, whose own
 * binding is the embedder's business. Binding only helps speed, so a refusal is not an error.
 */
void sd3i_place_threads(const pthread_t *threads, unsigned count);

#endif
