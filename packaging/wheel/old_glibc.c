// The C++ headers read this variable of glibc 2.32, to skip atomic counting while a program has one
// thread. Zero is always right.
char __libc_single_threaded = 0;
