/* One small helper, whose loop is parallel from one caller and serial from the other. */
static int from[32], to[32];

static void copy(int *target, const int *source)
{
    for (int i = 0; i < 16; i++)
        target[i] = source[i];
}

static void apart(void)
{
    copy(to, from);
}

static void overlapping(void)
{
    copy(from + 1, from);
}

int main(void)
{
    apart();
    overlapping();
    return 0;
}
