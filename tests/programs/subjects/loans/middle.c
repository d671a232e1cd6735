// Passes pointers on to the other modules.
void fill_some(unsigned *p, int n, unsigned seed);
void keep(unsigned *p);
void comes_back(unsigned *outer);

void fill(unsigned *p, unsigned seed) { fill_some(p, 4, seed); }
void keep_elsewhere(unsigned *p) { keep(p); }
void call_back(unsigned *p) { comes_back(p); }
