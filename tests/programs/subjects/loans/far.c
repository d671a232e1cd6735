// Uses the pointers.
extern unsigned lent[4], *const table[];
static unsigned *kept;

void fill_some(unsigned *p, int n, unsigned seed)
{
    for (int k = 0; k < n; k++)
        p[k] = seed + k;
}

unsigned digest(const unsigned *p) { return p[0] + 3 * p[1] + 5 * p[2] + 7 * p[3]; }
void keep(unsigned *p) { kept = p; }
unsigned digest_kept(void) { return digest(kept); }
unsigned digest_lent(void) { return digest(lent); }
unsigned digest_listed(void) { return digest(table[0]); }
