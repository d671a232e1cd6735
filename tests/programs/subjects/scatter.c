/* Uses its arguments, its environment, the stack and the heap. With "pid", no two runs are alike.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long table[20000];

static void count(int *bucket)
{
    ++*bucket;
}

int main(int argc, char **argv)
{
    int size = atoi(getenv("SCATTER_SIZE")), buckets[64] = {0};
    unsigned state = argc > 1 && strcmp(argv[1], "pid") == 0 ? (unsigned)getpid() : 1;
    long *heap = malloc(size * sizeof *heap);
    for (int i = 0; i < size; i++)
        heap[i] = i;
    for (int i = 0; i < size; i++) {
        state = state * 1103515245 + 12345;
        table[(state >> 8) % 20000] += heap[(state >> 4) % size];
        count(&buckets[state >> 26]);
    }
    printf("%ld %d %d\n", table[7], buckets[3], getenv("SCATTER_UNSET") != NULL);
    free(heap);
    return 0;
}
