/* Has std::string compiled with the program, where it is traced, not taken from libstdc++.so. */
#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
