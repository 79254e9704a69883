/* A correct EGL program, unless it is given an argument: then each level leaks shaders and fences.
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stddef.h>

void level(void);

__attribute__((noinline)) void level(void)
{
    for (int i = 0; i < 50; i++) {
        glCreateShader(GL_VERTEX_SHADER);
        glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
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
