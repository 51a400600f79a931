struct Widget {
  int parts[6];
};

int main() { return new Widget == 0; }
