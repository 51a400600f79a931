// LeakSanitizer's `<unknown module>` matches a leak from a library that has been closed.
// RUN: %fresh && heapwarden gcc -w -g -shared -fPIC -DPLUGIN %s -o plugin.so && heapwarden gcc -w %s -o host
// RUN: echo 'leak:<unknown module>' > known.supp
// RUN: %status 23 heapwarden run --suppressions known.supp -- ./host
// RUN: heapwarden run --suppressions known.supp -- ./host close
// RUN: %status 23 heapwarden run --json r.json -- ./host close && heapwarden report --suppressions known.supp r.json
#include <dlfcn.h>
#include <stdlib.h>

#ifdef PLUGIN
static void *volatile block;

void lose(void) {
  block = malloc(10);
  block = NULL;
}
#else
int main(int count, char **arguments) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  ((void (*)(void))dlsym(plugin, "lose"))();
  return count > 1 ? dlclose(plugin) : 0;
}
#endif
