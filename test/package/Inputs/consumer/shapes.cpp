struct Circle {
  double radius;
};

double diameter(double radius) { return (new Circle{radius})->radius * 2; }
