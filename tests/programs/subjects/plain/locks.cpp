// No two iterations share a byte, so only hazards keep these loops from being parallel.
#include <atomic>
#include <mutex>

std::atomic<int> counts[8];
std::mutex locks[8];

int main()
{
    for (int i = 0; i < 8; i++)
        counts[i]++;
    for (int i = 0; i < 8; i++)
        std::lock_guard<std::mutex> guard(locks[i]);
}
