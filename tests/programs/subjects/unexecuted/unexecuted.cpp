// Each line that is marked "never" does not run.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual void grow() = 0;
};

static int oversized;

struct Square : Shape {
    int side = 1;
    void grow() override
    {
        if (++side > 100)
            oversized = side; // never: virtualCall
    }
};

void pushes(const std::vector<int> &values, std::vector<int> &negatives)
{
    for (int value : values)
        if (value < 0)
            negatives.push_back(value); // never: pushes
}

void virtualCall(std::vector<std::unique_ptr<Shape>> &shapes)
{
    for (auto &shape : shapes)
        shape->grow();
}

template <typename T> void allRunsInSomeCopy(std::vector<T> &values)
{
    for (size_t i = 0; i < values.size(); i++)
        if (values[i] < 0)
            values[i] = 0;
}

static int checked(int value)
{
    if (value < 0)
        throw std::runtime_error("negative: " + std::to_string(value));
    return value;
}

void allRuns(std::vector<int> &values, const std::map<int, int> &table)
{
    for (size_t i = 0; i < values.size(); i++) {
        std::vector<int> scratch(4);
        std::string name = "n";
        try {
            scratch.at(1) = checked(values.at(i));
        } catch (const std::exception &) {
            oversized++;
        }
        scratch.push_back(std::max(values[i], 1));
        std::sort(scratch.begin(), scratch.end(), [](int a, int b) { return a > b; });
        values[i] = std::min(scratch[0], static_cast<int>(std::sqrt(table.count(1) + name.size())));
    }
}

int main()
{
    std::vector<int> values(50, 1), negatives;
    std::vector<double> reals(50, -1);
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Square>());
    shapes.push_back(std::make_unique<Square>());
    negatives.push_back(1);
    pushes(values, negatives);
    virtualCall(shapes);
    allRunsInSomeCopy(values);
    allRunsInSomeCopy(reals);
    allRuns(values, {{1, 2}});
}
