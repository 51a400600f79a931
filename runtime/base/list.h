#pragma once

namespace heapwarden {

/// A doubly linked list through the members `previous` and `next` of its items.
template <class Item> struct List {
  Item *first = nullptr;
  Item *last = nullptr;

  void pushFront(Item *item) { link(item, nullptr, first); }
  void pushBack(Item *item) { link(item, last, nullptr); }

  void remove(Item *item) {
    (item->previous ? item->previous->next : first) = item->next;
    (item->next ? item->next->previous : last) = item->previous;
  }

  Item *popFront() {
    Item *item = first;
    if (item)
      remove(item);
    return item;
  }

private:
  void link(Item *item, Item *previous, Item *next) {
    item->previous = previous;
    item->next = next;
    (previous ? previous->next : first) = item;
    (next ? next->previous : last) = item;
  }
};

} // namespace heapwarden
