// Counts the words of a text in the standard library's hash table, then drops those seen once.
#include "common.h"

#include <algorithm>
#include <cstdio>
#include <string>
#include <unordered_map>

namespace
{

// A few words are common and most are rare.
std::string make_text(int words)
{
    uint64_t seed = 23;
    std::string text;
    for (int i = 0; i < words; ++i) {
        const uint32_t rarity = next_random(&seed) % 12;
        uint32_t word = 700 + next_random(&seed) % (1 + (static_cast<uint32_t>(words) >> rarity));
        for (; word > 0; word /= 26)
            text += static_cast<char>('a' + word % 26);
        text += ' ';
    }
    return text;
}

} // namespace

int main(int argc, char **argv)
{
    const std::string text = make_text(size_argument(argc, argv, 1200000));
    std::unordered_map<std::string, size_t> counts;
    std::string word;
    for (char letter : text) {
        if (letter != ' ') {
            word += letter;
        } else {
            ++counts[word];
            word.clear();
        }
    }

    for (auto entry = counts.begin(); entry != counts.end();) {
        if (entry->second == 1)
            entry = counts.erase(entry);
        else
            ++entry;
    }
    size_t letters = 0;
    size_t most = 0;
    for (const auto &[repeated, count] : counts) {
        letters += repeated.size() * count;
        most = std::max(most, count);
    }
    std::printf("%zu repeated words, %zu letters, at most %zu times\n", counts.size(), letters,
                most);
    return 0;
}
