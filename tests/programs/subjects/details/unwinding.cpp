// Calls that a throw or a jump leaves, in recursion and through a library's code.
#include <algorithm>
#include <csetjmp>

static std::jmp_buf landing;
static int cells[8] = {3, 1, 2, 5, 4, 7, 6, 0};

static void fail(int x)
{
    if (x >= 0)
        throw x;
}

static void settled()
{
    cells[0]++;
}

static void dive(int depth, bool jumps)
{
    if (depth == 0 && jumps)
        std::longjmp(landing, 1);
    if (depth == 0)
        fail(0);
    if (depth == 3 && jumps) {
        if (setjmp(landing) == 0)
            dive(depth - 1, jumps);
        settled();
        return;
    }
    for (int i = 0; i < 2 && depth == 1; i++)
        dive(0, jumps);
    dive(depth - 1, jumps);
}

int main()
{
    try {
        dive(4, false);
    } catch (int) {
        settled();
    }
    try {
        std::sort(cells, cells + 8, [](int a, int b) { return fail(a), a < b; });
    } catch (int) {
        settled();
    }
    dive(5, true);
    settled();
}
