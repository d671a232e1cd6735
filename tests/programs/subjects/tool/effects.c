/* Each function has one loop. Those named `carries_...` have a dependence through memory. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <immintrin.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define LOOP(name) \
    __attribute__((noinline)) void name(void) \
    { \
        for (long i = 0; i < trips; i++) {
#define END }}
#define AVX2 __attribute__((target("avx2")))

char words[9][8];
long trips = 8, results[9];
int lanes[32];
long double wide[9];
int counter, zeros, sink;
char *block;
__thread int own[8];

LOOP(strings)
    strcpy(words[i], "abc");
    results[i] = strlen(words[i]) + strcmp(words[i], "abd") + !strchr(words[i], 'x') +
                 !memchr(words[i], 'x', 8) + memcmp(words[i], "abc", 4) + strspn(words[i], "ab");
END

LOOP(carries_string)
    words[i + 1][0] = 'a' + strlen(words[i]);
END

LOOP(carries_copy)
    memcpy(words[i + 1], words[i], 8);
END

LOOP(carries_repeated)
    void *to = words[i + 1], *from = words[i];
    long count = 8;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
END

LOOP(heap)
    long *first = calloc(4, sizeof *first);
    first[1] = i;
    long *second = realloc(first, 4000);
    results[i] = second[1];
    free(second);
END

LOOP(carries_reallocated)
    block = realloc(block, 100 << i);
END

LOOP(pages)
    volatile char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[0]++;
    munmap((void *)page, 4096);
END

LOOP(carries_through_kernel)
    results[i] = read(zeros, words[i + 1], 8) + write(sink, words[i], 8);
END

AVX2 LOOP(masked)
    __m256i first_two = _mm256_setr_epi32(-1, -1, 0, 0, 0, 0, 0, 0);
    _mm256_maskstore_epi32(lanes + 2 * i, first_two, _mm256_maskload_epi32(lanes + 2 * i, first_two));
END

AVX2 LOOP(carries_gathered)
    __m256i all = _mm256_i32gather_epi32(lanes, _mm256_set1_epi32(i), 4);
    lanes[i + 1] = _mm256_extract_epi32(all, 7) + 1;
END

LOOP(carries_wide)
    ((volatile long double *)wide)[i + 1] = ((volatile long double *)wide)[i] * 2;
END

LOOP(bit_test)
    char is_set;
    __asm__("bt %1, %2; setc %0" : "=q"(is_set) : "r"(i), "r"(0x55L));
    results[i] = is_set;
END

LOOP(atomic)
    __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
END

LOOP(cycles)
    results[i] = __rdtsc();
END

LOOP(clocks)
    results[i] = time(NULL);
END

LOOP(local_to_thread)
    own[i] = i;
END

__attribute__((noinline)) long with_frame(long seed)
{
    volatile long frame[4];
    frame[seed & 1] = seed;
    return frame[seed & 1];
}

LOOP(frames)
    results[i] = with_frame(i);
END

static void *in_thread(void *unused)
{
    frames();
    return unused;
}

int main(void)
{
    zeros = open("/dev/zero", O_RDONLY);
    sink = open("/dev/null", O_WRONLY);
    strings(), carries_string(), carries_copy(), carries_repeated(), heap(), carries_reallocated();
    pages(), carries_through_kernel(), carries_wide(), bit_test(), atomic(), cycles(), clocks();
    local_to_thread();
    if (__builtin_cpu_supports("avx2"))
        masked(), carries_gathered();

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, aligned_alloc(4096, 1 << 18), 1 << 18);
    pthread_create(&thread, &attributes, in_thread, NULL);
    return pthread_join(thread, NULL);
}
