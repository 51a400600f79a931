// A Python extension module.
#include <Python.h>

static PyObject *greet(PyObject *module, PyObject *forgets) {
  PyObject *text = PyUnicode_FromString("a new reference");
  if (forgets != Py_True)
    Py_DECREF(text);
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"greet", greet, METH_O, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "greeter", NULL, -1, methods};

PyMODINIT_FUNC PyInit_greeter(void) { return PyModule_Create(&definition); }
