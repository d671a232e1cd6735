// Ranks the runners of a race: a heap sort of records by time, then a counting sort by age.
#include "common.h"

#include <array>
#include <cstdio>
#include <tuple>
#include <utility>
#include <vector>

namespace
{

constexpr uint32_t ages = 90;

struct Runner {
    uint32_t number, age, time;

    bool operator<(const Runner &other) const
    {
        return std::tie(time, number) < std::tie(other.time, other.number);
    }
};

template <typename T> void sift_down(std::vector<T> &heap, size_t parent, size_t end)
{
    for (size_t child = 2 * parent + 1; child < end; child = 2 * parent + 1) {
        if (child + 1 < end && heap[child] < heap[child + 1])
            ++child;
        if (!(heap[parent] < heap[child]))
            return;
        std::swap(heap[parent], heap[child]);
        parent = child;
    }
}

template <typename T> void heap_sort(std::vector<T> &items)
{
    for (size_t parent = items.size() / 2; parent-- > 0;)
        sift_down(items, parent, items.size());
    for (size_t end = items.size(); end-- > 1;) {
        std::swap(items[0], items[end]);
        sift_down(items, 0, end);
    }
}

std::vector<Runner> grouped_by_age(const std::vector<Runner> &runners)
{
    std::array<size_t, ages + 1> place{};
    for (const Runner &runner : runners)
        ++place[runner.age + 1];
    for (size_t age = 1; age < place.size(); ++age)
        place[age] += place[age - 1];
    std::vector<Runner> grouped(runners.size());
    for (const Runner &runner : runners)
        grouped[place[runner.age]++] = runner;
    return grouped;
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<Runner> runners(static_cast<size_t>(size_argument(argc, argv, 1000000)));
    uint64_t seed = 31;
    uint32_t number = 0;
    for (Runner &runner : runners)
        runner = {++number, 18 + next_random(&seed) % (ages - 18), next_random(&seed) % 2000000};

    heap_sort(runners);
    unsigned long long checksum = 0;
    for (const Runner &runner : grouped_by_age(runners))
        checksum = checksum * 31 + runner.number;
    std::printf("checksum %llu\n", checksum);
    return 0;
}
