// A module with no code.
unsigned only_here[4], lent[4], listed[4];
unsigned *const table[] = {listed};
