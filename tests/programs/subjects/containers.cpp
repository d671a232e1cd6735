// Standard containers, iterators and algorithms.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

constexpr int n = 40;
static unsigned long hash;

static void mix(long value)
{
    hash = hash * 31 + value;
}

static void iterators(std::vector<int> &v)
{
    for (size_t i = 0; i < v.size(); ++i) // expect: parallel iterations=40
        v[i] = i * 7 % 23;
    for (auto it = v.begin(); it != v.end(); ++it) // expect: parallel iterations=40
        *it += 2;
    for (auto it = v.rbegin(); it != v.rend(); it++) // expect: parallel
        *it *= 3;
    for (auto it = v.begin() + 1; it < v.end(); ++it) // expect: serial
        *it += it[-1] % 5;
    int largest = 0, least = 1000;
    for (int x : v) { // expect: parallel reduction(max:largest) reduction(min:least)
        largest = std::max(largest, x);
        least = std::min(x + 1, least);
    }
    int running = 0;
    for (int &x : v) // expect: serial
        x += running = std::max(running, x);
    std::vector<int> copy(n);
    auto out = copy.begin();
    for (int x : v) // expect: not-parallel
        *out++ = x;
    int plain[n];
    for (int &x : plain) // expect: parallel
        x = 4;
    std::array<double, n> roots;
    for (int i = 0; i < n; i++) // expect: parallel
        roots.at(i) = std::sqrt(std::abs(v[i]));
    std::vector<int> growing = {1, 2};
    for (size_t i = 0; i < growing.size(); i++) // expect: serial
        if (i == 0)
            growing.push_back(3);
    std::vector<bool> bits(n);
    for (int i = 0; i < n; i++) // expect: serial
        bits[i] = v[i] % 2;
    mix(largest + least + copy[9] + plain[3] + roots[7] + growing.size() + bits[3]);
}

static void algorithms(const std::vector<int> &v)
{
    std::vector<std::vector<int>> rows(4, v);
    for (auto &row : rows) // expect: parallel
        std::sort(row.begin(), row.end(), [](int a, int b) { return a % 9 < b % 9; });
    std::vector<int> flat = v;
    for (int i = 0; i < 3; i++) // expect: serial
        std::reverse(flat.begin() + 10 * i, flat.begin() + 10 * i + 11);
    for (int i = 0; i < n / 2; i++) // expect: parallel
        std::swap(flat[i], flat[n - 1 - i]);
    long total = 0;
    for (const auto &row : rows) // expect: parallel reduction(+:total)
        total += std::accumulate(row.begin(), row.end(), 0L);
    int calls = 0;
    std::function<int(int)> twice = [](int x) { return 2 * x; };
    std::function<int(int)> counted = [&](int x) { return x + calls++; };
    for (int i = 0; i < n; i++) // expect: parallel
        flat[i] = twice(flat[i]);
    for (int i = 0; i < n; i++) // expect: serial
        flat[i] = counted(flat[i]);
    std::complex<double> sum;
    for (int i = 0; i < n; i++) // expect: not-parallel
        sum += std::complex<double>(v[i], i);
    for (int i = 0; i < n; i++) { // expect: parallel
        auto box = std::make_unique<long[]>(3);
        box[2] = flat[i];
        flat[i] = box[2] + box[0] + 1;
    }
    mix(total + flat[5] + flat[30] + rows[2][7] + sum.real());
}

static void nodes(std::vector<int> &v)
{
    std::unordered_map<std::string, int> index;
    for (int i = 0; i < n; i++) // expect: serial
        index["key number " + std::to_string(i)] = i;
    for (int i = 0; i < n; i++) // expect: parallel
        v[i] += index.at("key number " + std::to_string(n - 1 - i));
    std::map<int, int> squares;
    for (int i = 0; i < n; i++) // expect: serial
        squares[2 * i] = 0;
    for (int i = 0; i < n; i++) // expect: parallel
        squares[2 * i] = i * i;
    for (auto &entry : squares) // expect: serial
        entry.second++;
    auto middle = squares.find(10);
    for (int i = 0; i < 4; i++) { // expect: serial
        if (i == 0)
            squares[77] = 1;
        else
            v[i] = std::next(middle)->second;
    }
    for (int i = 0; i < n; i++) { // expect: parallel
        std::set<int> own = {v[i] % 3, i % 3, 1};
        own.erase(1);
        std::list<int> queue(own.begin(), own.end());
        queue.push_front(i);
        queue.sort();
        v[i] = queue.back();
    }
    std::list<int> chain = {1, 2, 3};
    auto second = std::next(chain.begin());
    for (int i = 0; i < 2; i++) { // expect: serial
        if (i == 0)
            chain.insert(second, 7);
        else
            v[0] = *std::prev(second);
    }
    std::string text(n, ' ');
    for (int i = 0; i < n; i++) // expect: parallel
        text[i] = 'a' + v[i] % 26;
    for (int i = 0; i < 3; i++) // expect: serial ordered-io
        std::cout << text << i << std::endl;
    char label[8];
    for (int i = 0; i < n; i++) { // expect: parallel lastprivate(label)
        for (int k = 0; k < 8; k++)
            label[k] = k < 7 ? 'a' + (i + k) % 26 : 0;
        v[i] += label[i % 7];
    }
    std::cout << label << '\n';
}

int main()
{
    std::vector<int> v(n);
    iterators(v);
    algorithms(v);
    nodes(v);
    for (int x : v)
        mix(x);
    std::cout << hash << '\n';
}
