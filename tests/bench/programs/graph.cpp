// Breadth-first search and Dijkstra's shortest paths on a random graph, in standard containers.
#include "common.h"

#include <climits>
#include <cstdio>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace
{

struct Edge {
    int to;
    int length;
};

using Graph = std::vector<std::vector<Edge>>;

Graph randomGraph(int nodes)
{
    Graph graph(nodes);
    uint64_t seed = 2;
    for (auto &edges : graph) {
        const uint32_t degree = 2 + next_random(&seed) % 9;
        for (uint32_t i = 0; i < degree; i++) {
            const int to = static_cast<int>(next_random(&seed) % nodes);
            edges.push_back({to, static_cast<int>(1 + next_random(&seed) % 100)});
        }
    }
    return graph;
}

long totalHops(const Graph &graph, int start)
{
    std::vector<int> hops(graph.size(), -1);
    std::queue<int> waiting;
    hops[start] = 0;
    waiting.push(start);
    long total = 0;
    while (!waiting.empty()) {
        const int node = waiting.front();
        waiting.pop();
        total += hops[node];
        for (const Edge &edge : graph[node]) {
            if (hops[edge.to] < 0) {
                hops[edge.to] = hops[node] + 1;
                waiting.push(edge.to);
            }
        }
    }
    return total;
}

long totalDistance(const Graph &graph, int start)
{
    using Candidate = std::pair<int, int>;
    std::vector<int> distance(graph.size(), INT_MAX);
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> nearest;
    distance[start] = 0;
    nearest.emplace(0, start);
    long total = 0;
    while (!nearest.empty()) {
        const auto [reached, node] = nearest.top();
        nearest.pop();
        if (reached > distance[node])
            continue;
        total += reached;
        for (const Edge &edge : graph[node]) {
            if (reached + edge.length < distance[edge.to]) {
                distance[edge.to] = reached + edge.length;
                nearest.emplace(distance[edge.to], edge.to);
            }
        }
    }
    return total;
}

} // namespace

int main(int argc, char **argv)
{
    const Graph graph = randomGraph(size_argument(argc, argv, 200000));
    long hops = 0;
    for (int start = 0; start < 4; start++)
        hops += totalHops(graph, start);
    std::printf("hops %ld, distance %ld\n", hops, totalDistance(graph, 0));
    return 0;
}
