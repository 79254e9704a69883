/* The mistakes that users of OpenGL make, in two contexts that share and one that does not. */
#include "scenario.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

static EGLDisplay display;

/* As a loader such as glad gets them. */
static PFNGLGENBUFFERSPROC gen_buffers;
static PFNGLBINDBUFFERPROC bind_buffer;
static PFNGLBUFFERDATAPROC buffer_data;

static bool leaks(const char *name)
{
    return makes(name) || makes("all");
}

static EGLContext context_new(EGLContext shared)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, shared, version);
    REQUIRE(context);
    return context;
}

static void use(EGLContext context)
{
    REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

static void load_textures(GLuint *shadow, GLuint *sprites, GLuint *sky)
{
    glGenTextures(1, shadow);  /* leak: texture */
    glGenTextures(3, sprites); /* leak: array */
    glGenTextures(1, sky);     /* leak: cube */
    glBindTexture(GL_TEXTURE_2D, *shadow);
    glActiveTexture(GL_TEXTURE1);
    for (int i = 0; i < 3; i++) {
        glBindTexture(GL_TEXTURE_2D, sprites[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 64, 64, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 32, 32, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
        glTexImage2D(GL_TEXTURE_2D, 1, GL_R8, 16, 16, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    }
    glActiveTexture(GL_TEXTURE0);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 512, 512);
    glBindTexture(GL_TEXTURE_CUBE_MAP, *sky);
    for (GLenum face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA, 8, 8, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
}

static void draw(GLuint target)
{
    GLuint mesh, framebuffer;
    gen_buffers(1, &mesh); /* leak: buffer */
    bind_buffer(GL_ARRAY_BUFFER, mesh);
    buffer_data(GL_ARRAY_BUFFER, 10000, NULL, GL_STATIC_DRAW);
    glGenFramebuffers(1, &framebuffer); /* leak: framebuffer */
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target, 0);
    GLuint program = glCreateProgram(); /* leak: program */
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    if (!leaks("program"))
        glDeleteProgram(program);
    if (!leaks("framebuffer"))
        glDeleteFramebuffers(1, &framebuffer);
    if (!leaks("buffer"))
        glDeleteBuffers(1, &mesh);
}

static void prepare_pipeline(void)
{
    GLuint layout, sampler;
    glGenVertexArrays(1, &layout);                                /* leak: layout */
    glGenSamplers(1, &sampler);                                   /* leak: sampler */
    GLuint shader = glCreateShader(GL_VERTEX_SHADER);             /* leak: shader */
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0); /* leak: fence */
    if (!leaks("layout"))
        glDeleteVertexArrays(1, &layout);
    if (!leaks("sampler"))
        glDeleteSamplers(1, &sampler);
    if (!leaks("shader"))
        glDeleteShader(shader);
    if (!leaks("fence"))
        glDeleteSync(fence);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    REQUIRE(eglInitialize(display, NULL, NULL));
    gen_buffers = (PFNGLGENBUFFERSPROC)eglGetProcAddress("glGenBuffers");
    bind_buffer = (PFNGLBINDBUFFERPROC)eglGetProcAddress("glBindBuffer");
    buffer_data = (PFNGLBUFFERDATAPROC)eglGetProcAddress("glBufferData");
    EGLContext game = context_new(NULL), loader = context_new(game), tool = context_new(NULL);
    for (int level = 0; level < LEVELS; level++) {
        GLuint shadow, sprites[3], sky;
        use(loader);
        load_textures(&shadow, sprites, &sky);
        use(tool);
        glDeleteTextures(1, &shadow); /* The name means nothing here. */
        use(game);
        prepare_pipeline();
        draw(shadow);
        glDeleteTextures(leaks("array") ? 1 : 3, sprites);
        if (!leaks("texture"))
            glDeleteTextures(1, &shadow);
        if (!leaks("cube"))
            glDeleteTextures(1, &sky);
        REQUIRE(glGetError() == GL_NO_ERROR);
    }
    use(EGL_NO_CONTEXT);
    eglDestroyContext(display, game);
    eglDestroyContext(display, loader);
    eglDestroyContext(display, tool);
    eglTerminate(display);
    return 0;
}
