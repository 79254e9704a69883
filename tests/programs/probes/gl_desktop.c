/* Desktop OpenGL's ways to make objects and size them. Each marked line gives the true bytes. */
#include "scenario.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

#define EXTENSION(function) ((__typeof__(&(function)))eglGetProcAddress(#function))

static bool is_tidy;

static void done(void (*delete)(GLsizei, const GLuint *), GLuint name)
{
    REQUIRE(glGetError() == GL_NO_ERROR);
    if (is_tidy)
        delete (1, &name);
}

static void upload(GLenum target, GLint format, GLsizei width, GLsizei height)
{
    glTexImage2D(target, 0, format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void make_mipmaps(void)
{
    GLuint name;
    glGenTextures(1, &name); /* bytes: 4 * (64 * 16 + 32 * 8 + 16 * 4 + 8 * 2 + 4 + 2 + 1) */
    glBindTexture(GL_TEXTURE_2D, name);
    upload(GL_TEXTURE_2D, GL_RGBA8, 64, 16);
    glGenerateMipmap(GL_TEXTURE_2D);
    glGenerateMipmap(GL_TEXTURE_2D);
    done(glDeleteTextures, name);

    glGenTextures(1, &name); /* bytes: 6 * (16 + 4 + 1) */
    glBindTexture(GL_TEXTURE_CUBE_MAP, name);
    for (GLenum face = 0; face < 6; face++)
        upload(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, GL_ALPHA8, 4, 4);
    glGenerateTextureMipmap(name);
    done(glDeleteTextures, name);

    glCreateTextures(GL_TEXTURE_2D, 1, &name); /* bytes: 8 * (100 * 100 + 50 * 50) */
    glTextureStorage2D(name, 2, GL_RGBA16F, 100, 100);
    glGenerateTextureMipmap(name);
    done(glDeleteTextures, name);
}

static void make_shapes(void)
{
    GLuint name;
    glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &name); /* bytes: 6 * 4 * 32 * 32 */
    glTextureStorage2D(name, 1, GL_RGBA8, 32, 32);
    done(glDeleteTextures, name);

    glCreateTextures(GL_TEXTURE_3D, 1, &name); /* bytes: 8 * 8 * 8 + 4 * 4 * 4 */
    glTextureStorage3D(name, 2, GL_R8, 8, 8, 8);
    done(glDeleteTextures, name);

    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &name); /* bytes: 8 * (8 * 8 + 4 * 4) */
    glTextureStorage3D(name, 2, GL_R8, 8, 8, 8);
    done(glDeleteTextures, name);

    glCreateTextures(GL_TEXTURE_1D_ARRAY, 1, &name); /* bytes: 2 * 10 * (8 + 4) */
    glTextureStorage2D(name, 2, GL_RG8, 8, 10);
    done(glDeleteTextures, name);

    glGenTextures(1, &name); /* bytes: 6 * 16 * 16 * 16 */
    EXTENSION(glTextureStorage2DEXT)(name, GL_TEXTURE_CUBE_MAP, 1, GL_RGBA32F, 16, 16);
    done(glDeleteTextures, name);
}

static void make_multisampled_and_compressed(void)
{
    GLuint name;
    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, 1, &name); /* bytes: 4 * 4 * 16 * 16 * 2 */
    glTextureStorage3DMultisample(name, 4, GL_RGBA8, 16, 16, 2, GL_TRUE);
    done(glDeleteTextures, name);

    glCreateRenderbuffers(1, &name); /* bytes: 4 * 4 * 20 * 10 */
    glNamedRenderbufferStorageMultisample(name, 4, GL_DEPTH24_STENCIL8, 20, 10);
    done(glDeleteRenderbuffers, name);

    glCreateTextures(GL_TEXTURE_2D, 1, &name); /* bytes: 16 * 13 * 20 */
    glTextureStorage2D(name, 1, GL_COMPRESSED_RGBA_ASTC_8x5_KHR, 100, 100);
    done(glDeleteTextures, name);

    glCreateTextures(GL_TEXTURE_2D, 1, &name); /* bytes: 8 * (4 + 1 + 1 + 1) */
    glTextureStorage2D(name, 4, GL_COMPRESSED_RED_RGTC1, 8, 8);
    done(glDeleteTextures, name);
}

static void bind_to_units(void)
{
    GLuint first, second, other;
    glCreateTextures(GL_TEXTURE_2D, 1, &first);  /* bytes: 4 * 3 * 3 */
    glCreateTextures(GL_TEXTURE_2D, 1, &second); /* bytes: 4 * 5 * 5 */
    glGenTextures(1, &other);
    glBindTexture(GL_TEXTURE_2D, other);
    glBindTextureUnit(0, first);
    glBindTextures(1, 2, (GLuint[]){other, second});
    upload(GL_TEXTURE_2D, GL_RGBA8, 3, 3);
    upload(GL_PROXY_TEXTURE_2D, GL_RGBA8, 999, 999);
    glActiveTexture(GL_TEXTURE2);
    upload(GL_TEXTURE_2D, GL_RGBA8, 5, 5);
    glDeleteTextures(1, &other);
    done(glDeleteTextures, first);
    done(glDeleteTextures, second);

    enum { OWN_NAME = 777 };
    glBindTexture(GL_TEXTURE_2D, OWN_NAME);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 7, 7); /* bytes: 4 * 7 * 7 */
    done(glDeleteTextures, OWN_NAME);
}

static void bind_in_vertex_arrays(void)
{
    GLuint arrays[2], indices, vertices, other;
    glGenVertexArrays(2, arrays);
    glGenBuffers(1, &indices);  /* bytes: 600 */
    glGenBuffers(1, &vertices); /* bytes: 5000 */
    glGenBuffers(1, &other);
    glBindVertexArray(arrays[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    glBindVertexArray(arrays[1]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, other);
    glBindBuffer(GL_ARRAY_BUFFER, vertices);
    glBindVertexArray(arrays[0]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 600, NULL, GL_STATIC_DRAW);
    glBufferData(GL_ARRAY_BUFFER, 5000, NULL, GL_STATIC_DRAW);
    glDeleteBuffers(1, &other);
    glDeleteVertexArrays(2, arrays);
    done(glDeleteBuffers, indices);
    done(glDeleteBuffers, vertices);
}

static void make_other_kinds(void)
{
    GLuint name;
    glCreateQueries(GL_TIME_ELAPSED, 1, &name); /* bytes: 0 */
    done(glDeleteQueries, name);
    glGenProgramPipelines(1, &name); /* bytes: 0 */
    done(glDeleteProgramPipelines, name);
    glGenTransformFeedbacks(1, &name); /* bytes: 0 */
    done(glDeleteTransformFeedbacks, name);
    EXTENSION(glGenProgramsARB)(1, &name); /* bytes: 0 */
    done(EXTENSION(glDeleteProgramsARB), name);

    GLuint lists = glGenLists(3); /* bytes: 0 */
    glNewList(lists + 1, GL_COMPILE);
    glEndList();
    glDeleteLists(lists, is_tidy ? 3 : 2);

    EXTENSION(glDeleteObjectARB)(glCreateProgram());
    EXTENSION(glDeleteObjectARB)(glCreateShader(GL_VERTEX_SHADER));
    glDeleteProgram(EXTENSION(glCreateProgramObjectARB)());
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    is_tidy = makes("none");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    REQUIRE(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    make_mipmaps();
    make_shapes();
    make_multisampled_and_compressed();
    bind_to_units();
    bind_in_vertex_arrays();
    make_other_kinds();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglTerminate(display);
    return 0;
}
