/* A library, whose loop is in the function NAME. */
static int items[100];

__attribute__((noinline)) int *NAME(void)
{
    for (int i = 0; i < 100; i++)
        items[i] = i;
    return items;
}

void run(void)
{
    NAME();
}
