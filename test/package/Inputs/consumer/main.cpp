#include <heapwarden/heapwarden.h>

double diameter(double radius);

int main() { return diameter(1) == 2 ? 0 : 1; }
