// Each function has one loop, which is parallel unless the function's name says otherwise.
#include <iostream>
#include <stdexcept>

long results[8];

__attribute__((noinline)) static int check(int value)
{
    if (value % 3 == 0)
        throw std::runtime_error("a multiple of three");
    return value;
}

extern "C" __attribute__((noinline)) void catches()
{
    for (int i = 0; i < 8; i++) {
        try {
            results[i] = check(i);
        } catch (const std::exception &) {
            results[i] = 0;
        }
    }
}

extern "C" __attribute__((noinline)) void serial_output()
{
    for (int i = 0; i < 8; i++)
        std::cout << results[i] << '\n';
}

int main()
{
    std::cout << "results\n";
    catches();
    serial_output();
}
