// The language itself: exceptions, templates, lambdas, members and allocation.
#include <csetjmp>
#include <cstdio>
#include <new>
#include <stdexcept>

constexpr int n = 30;
static long a[n];

struct Guard {
    long *where;
    ~Guard() { ++*where; }
};

static void check(int i, int bad)
{
    if (i == bad)
        throw std::out_of_range("bad");
}

static void fill(int bad)
{
    for (int i = 0; i < n; i++) { // expect: serial early-exit invocations=4
        check(i, bad);
        long unused = i;
        (void)unused;
    }
}

static void exceptions()
{
    for (int i = 0; i < 4; i++) { // expect: parallel iterations=4
        Guard guard{&a[i]};
        try {
            fill(i + 3);
        } catch (const std::logic_error &) {
            a[i] += 5;
        }
    }
    for (int i = 0; i < n; i++) { // expect: parallel
        try {
            if (i % 3 == 0)
                throw i;
            check(i % 5, 1);
        } catch (int value) {
            a[i] += value;
        } catch (const std::exception &error) {
            a[i] += error.what()[0];
        }
    }
    try {
        for (int i = 0; i < n; i++) { // expect: serial early-exit
            Guard guard{&a[i]};
            for (int j = 0; j < 3; j++) // expect: serial early-exit
                if (i == 7 && j == 1)
                    throw 1.5;
        }
    } catch (double) {
    }
    for (int i = 0; i < n; i++) { // expect: parallel
        Guard guard{&a[i]};
        if (i % 2)
            continue;
        check(i, -1);
    }
    for (int i = 0; i < n; i++) { // expect: serial early-exit
        Guard guard{&a[i]};
        if (i == 9)
            break;
    }
    static std::jmp_buf back;
    if (!setjmp(back))
        for (int i = 0; i < n; i++) // expect: serial early-exit
            if (i == 5)
                std::longjmp(back, 1);
}

template <typename T> T total(const T *items, int count)
{
    T sum = 0;
    for (int i = 0; i < count; i++) // expect: parallel reduction(+:sum) invocations=2
        sum += items[i];
    return sum;
}

template <int lag> void shift()
{
    for (int i = 1; i < n; i++) // expect: serial invocations=2
        a[i] = a[i - lag] + 1;
}

struct Shape {
    virtual long area(int scale) = 0;
    virtual ~Shape() = default;
};
struct Square : Shape {
    long area(int scale) override { return scale * scale; }
};
struct Counting : Shape {
    int calls = 0;
    long area(int scale) override { return scale + calls++; }
};

class Field
{
    long cells[n] = {};
    long sum = 0, scratch = 0;
    int size = n;

  public:
    long &at(int i) { return cells[i]; }
    int &count() { return size; }
    long update()
    {
        for (int i = 0; i < size; i++) // expect: parallel
            cells[i] += i;
        for (int i = 0; i < size; i++) // expect: parallel reduction(+:sum)
            sum += cells[i];
        for (int i = 0; i < size; i++) // expect: serial
            cells[i] = scratch += i;
        return sum;
    }
};

static int nextId()
{
    static int last;
    return ++last;
}

static int firstSeen(int i)
{
    static const int first = i;
    return first;
}

static void addTo(long &sum, const long &alias)
{
    for (int i = 0; i < n; i++) // expect: parallel reduction(+:sum)
        sum += a[i];
    for (int i = 0; i < n; i++) // expect: serial
        sum += alias % 3;
}

struct alignas(64) Wide {
    long value;
};

static void allocation()
{
    for (int i = 0; i < n; i++) { // expect: parallel
        long *one = new long(i), *many = new (std::nothrow) long[4]();
        Wide *wide = new Wide{i};
        Shape *shapes = new Square[2], *shape = new Counting;
        alignas(long) char room[sizeof(long)];
        long *placed = new (room) long(3);
        a[i] += *one + many[3] + wide->value + shape->area(i) + *placed;
        delete one;
        delete[] many;
        delete wide;
        delete shape;
        delete[] static_cast<Square *>(shapes);
    }
    long *shared = new long(4);
    for (int i = 0; i < n; i++) { // expect: serial late-free
        a[i] += *shared;
        if (i == n - 1)
            delete shared;
    }
}

int main()
{
    exceptions();
    double halves[3] = {0.5, 1.5, 2};
    long result = total(a, n) + total(halves, 3);
    shift<0>();
    shift<1>();

    Square square;
    Counting counting;
    Shape *shapes[] = {&square, &counting};
    for (int i = 0; i < n; i++) // expect: parallel
        a[i] += shapes[0]->area(i) + !dynamic_cast<Square *>(shapes[i % 2]);
    for (int i = 0; i < n; i++) // expect: serial
        a[i] += shapes[1]->area(i);

    Field field;
    for (int i = 0; i < field.count(); i++) // expect: parallel
        field.at(i) = a[i];
    result += field.update();

    for (int i = 0; i < n; i++) // expect: serial
        a[i] += nextId();
    for (int i = 0; i < n; i++) // expect: serial
        a[i] += firstSeen(i);

    long t = 0, factor = 3;
    auto scaled = [=](int i) { return factor * i; };
    auto viaCapture = [&](int i) { return t + i; };
    for (int i = 0; i < n; i++) // expect: parallel
        a[i] += scaled(i);
    for (int i = 0; i < n; i++) { // expect: renamable
        t = a[i];
        a[i] = viaCapture(i);
    }
    [&] {
        for (int i = 0; i < n; i++) // expect: parallel reduction(+:result)
            result += a[i] * factor;
    }();
    addTo(result, result);
    allocation();
    for (long x : a)
        result = result % 1000003 * 31 + x;
    std::printf("%ld\n", result);
}
