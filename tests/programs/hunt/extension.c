/* A CPython extension that keeps references on error paths. */
#include <Python.h>

static PyObject *measure(PyObject *module, PyObject *item)
{
    (void)module;
    Py_INCREF(item); /* GUILTY take */
    Py_ssize_t length = PyObject_Length(item);
    if (length % 5 == 0)
        return PyErr_Format(PyExc_ValueError, "a round length");
    Py_DECREF(item);
    return PyLong_FromSsize_t(length);
}

/* The garbage collector's own lists keep the leaked list reachable. */
static PyObject *wrap(PyObject *module, PyObject *item)
{
    (void)module;
    PyObject *list = PyList_New(0); /* GUILTY list */
    if (!list || PyObject_Length(item) % 5 == 0)
        return PyErr_Format(PyExc_ValueError, "a round length");
    return list;
}

static PyMethodDef methods[] = {
    {"measure", measure, METH_O, NULL}, {"wrap", wrap, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void);

PyMODINIT_FUNC PyInit_extension(void)
{
    return PyModule_Create(&definition);
}
