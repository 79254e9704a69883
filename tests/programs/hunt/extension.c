/* A CPython extension that keeps a reference on an error path. */
#include <Python.h>

static PyObject *measure(PyObject *module, PyObject *item)
{
    (void)module;
    Py_INCREF(item); /* GUILTY */
    Py_ssize_t length = PyObject_Length(item);
    if (length % 5 == 0)
        return PyErr_Format(PyExc_ValueError, "a round length");
    Py_DECREF(item);
    return PyLong_FromSsize_t(length);
}

static PyMethodDef methods[] = {{"measure", measure, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void);

PyMODINIT_FUNC PyInit_extension(void)
{
    return PyModule_Create(&definition);
}
