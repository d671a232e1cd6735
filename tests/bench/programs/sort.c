/* Sorts random numbers with quicksort, and records by key with merge sort. */
#include "common.h"

#include <stdio.h>
#include <string.h>

enum {
    SHORT_RANGE = 12
};

struct record {
    uint32_t key;
    int position;
};

static void insertion_sort(uint32_t *values, int count)
{
    for (int i = 1; i < count; i++) {
        uint32_t value = values[i];
        int j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
}

static void quicksort(uint32_t *values, int count)
{
    if (count <= SHORT_RANGE) {
        insertion_sort(values, count);
        return;
    }
    uint32_t pivot = values[count / 2];
    int low = 0;
    int high = count - 1;
    while (low <= high) {
        while (values[low] < pivot)
            low++;
        while (values[high] > pivot)
            high--;
        if (low <= high) {
            uint32_t value = values[low];
            values[low++] = values[high];
            values[high--] = value;
        }
    }
    quicksort(values, high + 1);
    quicksort(values + low, count - low);
}

static void merge_sort(struct record *records, struct record *scratch, int count)
{
    if (count < 2)
        return;
    int half = count / 2;
    merge_sort(records, scratch, half);
    merge_sort(records + half, scratch, count - half);
    memcpy(scratch, records, (size_t)half * sizeof *records);
    int left = 0;
    int right = half;
    for (int out = 0; left < half; out++) {
        if (right < count && records[right].key < scratch[left].key)
            records[out] = records[right++];
        else
            records[out] = scratch[left++];
    }
}

int main(int argc, char **argv)
{
    int count = size_argument(argc, argv, 800000);
    uint32_t *values = allocate((size_t)count, sizeof *values);
    struct record *records = allocate((size_t)count, sizeof *records);
    struct record *scratch = allocate((size_t)count / 2 + 1, sizeof *scratch);
    uint64_t seed = 5;
    for (int i = 0; i < count; i++) {
        values[i] = next_random(&seed);
        records[i] = (struct record){next_random(&seed), i};
    }

    quicksort(values, count);
    merge_sort(records, scratch, count);

    unsigned long checksum = 0;
    for (int i = 0; i < count; i++)
        checksum = checksum * 31 + values[i] + (unsigned long)records[i].position;
    printf("checksum %lx\n", checksum);
    free(values);
    free(records);
    free(scratch);
    return 0;
}
