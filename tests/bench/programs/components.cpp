// Finds the strongly connected components of a directed graph, by Kosaraju's depth-first searches.
#include "common.h"

#include <algorithm>
#include <cstdio>
#include <stack>
#include <utility>
#include <vector>

namespace
{

using Graph = std::vector<std::vector<size_t>>;

// Appends the vertices newly reached from the root, each after its descendants.
void search(const Graph &graph, size_t root, std::vector<bool> &seen, std::vector<size_t> &finished)
{
    std::stack<std::pair<size_t, size_t>> path;
    seen[root] = true;
    path.emplace(root, 0);
    while (!path.empty()) {
        auto &[vertex, edge] = path.top();
        if (edge == graph[vertex].size()) {
            finished.push_back(vertex);
            path.pop();
            continue;
        }
        const size_t next = graph[vertex][edge++];
        if (!seen[next]) {
            seen[next] = true;
            path.emplace(next, 0);
        }
    }
}

Graph reversed(const Graph &graph)
{
    Graph result(graph.size());
    for (size_t from = 0; from < graph.size(); ++from)
        for (size_t to : graph[from])
            result[to].push_back(from);
    return result;
}

} // namespace

int main(int argc, char **argv)
{
    const auto n = static_cast<size_t>(size_argument(argc, argv, 300000));
    uint64_t seed = 17;
    Graph graph(n);
    for (auto &edges : graph)
        for (uint32_t left = next_random(&seed) % 7; left > 0; --left)
            edges.push_back(next_random(&seed) % n);

    std::vector<bool> seen(n);
    std::vector<size_t> order;
    for (size_t vertex = 0; vertex < n; ++vertex)
        if (!seen[vertex])
            search(graph, vertex, seen, order);
    std::reverse(order.begin(), order.end());

    const Graph backward = reversed(graph);
    seen.assign(n, false);
    size_t count = 0;
    size_t largest = 0;
    for (size_t vertex : order) {
        if (seen[vertex])
            continue;
        std::vector<size_t> members;
        search(backward, vertex, seen, members);
        largest = std::max(largest, members.size());
        ++count;
    }
    std::printf("%zu components, the largest of %zu\n", count, largest);
    return 0;
}
