/* A correct EGL program, unless it is given an argument: then each level leaks two kinds. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stddef.h>

void level(void);

__attribute__((noinline)) void level(void)
{
    for (int i = 0; i < 50; i++) {
        GLuint name;
        glGenQueries(1, &name);
        glGenTransformFeedbacks(1, &name);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    eglInitialize(display, NULL, NULL);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return 2;
    for (int i = 0; argc > 1 && i < 30; i++)
        level();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglTerminate(display);
    eglReleaseThread();
    return 0;
}
