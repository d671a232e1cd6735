// Each marked line gives what the tracer must say of its loop or call; see details_test.c.
#include <algorithm>
#include <vector>

struct Matrix {
    explicit Matrix(int size) : size(size), cells(static_cast<size_t>(size * size))
    {
    }
    int columns() const
    {
        return size;
    }
    int &at(int i, int j)
    {
        return cells[static_cast<size_t>(i * size + j)];
    }
    void thin()
    {
        for (int j = 1; j < size; j += stride) // index 1 2
            cells[static_cast<size_t>(j)] = 0;
    }

    int size;
    int stride = 2;
    std::vector<int> cells;
};

template <int Slope> void band(Matrix &m, const int *ends)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < (Slope ? ends[i] : 3); j++) // read whole unconditional 0 0
            m.at(i, j)++;
}

int main()
{
    Matrix m(5); // calls Matrix::Matrix 0
    std::vector<int> v(6, 1);
    std::vector<std::vector<int>> rows(3, v);
    for (int i = 0; i < m.columns(); i++)
        for (int j = 0; j < m.columns(); j++) // read whole unconditional 1 1
            m.at(i, j) = i;                   // calls Matrix::at 1
    for (int i = 0; i < 5; i++)
        for (int j = std::max(0, i - 1); j < std::min(5, i + 2); j++) // read whole unconditional 0 1
            m.at(i, j)++;
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < v.size(); j++) // read whole unconditional 1 1
            v[j] += rows[i][j];
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < rows[i].size(); j++) // read whole unconditional 0 0
            rows[i][j]++;
    for (auto &row : rows)  // index 0 1
        for (int &x : row) // read whole unconditional 0 0
            x++;
    for (int weight : v)
        for (int &x : m.cells) // read whole unconditional 1 1
            x += weight;
    for (auto at = v.begin(); at != v.end(); ++at) // index * 1
        ++*at;
    m.thin();
    const int ends[] = {1, 3, 2};
    band<0>(m, ends);
    band<1>(m, ends);
    band<0>(m, ends);
}
